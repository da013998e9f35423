fn main() -> std::process::ExitCode {
    shaderlens::cli::run(std::env::args_os()).into()
}
