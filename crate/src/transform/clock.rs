//! Time, natively and in a browser, where `std` has no clock.

pub(crate) struct Stopwatch(f64);

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Stopwatch(now())
    }

    pub(crate) fn millis(&self) -> f64 {
        now() - self.0
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn now() -> f64 {
    static EPOCH: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    EPOCH.elapsed().as_secs_f64() * 1000.0
}

#[cfg(all(target_arch = "wasm32", feature = "js"))]
fn now() -> f64 {
    use wasm_bindgen::JsCast;
    thread_local! {
        // Windows, workers and Node.js all have it as a global.
        static CLOCK: Option<web_sys::Performance> =
            js_sys::Reflect::get(&js_sys::global(), &"performance".into()).ok().map(JsCast::unchecked_into);
    }
    CLOCK.with(|clock| clock.as_ref().map_or(0.0, web_sys::Performance::now))
}

#[cfg(all(target_arch = "wasm32", not(feature = "js")))]
fn now() -> f64 {
    0.0
}
