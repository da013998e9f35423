//! Checking qualifiers, and reading `layout(…)`.

use super::Context;
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::Qualifiers;
use crate::front::glsl::syntax::words::Qualifier;
use crate::front::glsl::unsupported;

/// The largest number in a layout qualifier, which keeps sums of them from overflowing.
const MAX_LAYOUT_NUMBER: i64 = 1 << 28;

fn since(qualifier: Qualifier) -> Since {
    match qualifier {
        Qualifier::Flat | Qualifier::Smooth | Qualifier::Centroid => Since::MODERN,
        Qualifier::Buffer | Qualifier::Shared => Since(310, 430),
        Qualifier::Sample | Qualifier::Precise => Since(310, 400),
        _ => Since::ALWAYS,
    }
}

impl Context<'_> {
    /// Reports the qualifiers that `what` cannot have. Among `layouts`, `"format"` stands for any image format.
    pub(super) fn check_qualifiers(
        &mut self,
        qualifiers: &Qualifiers,
        what: &str,
        allowed: impl Fn(Qualifier) -> bool,
        layouts: &[&str],
    ) {
        let mut storage = None;
        for &(qualifier, word) in &qualifiers.words {
            let (text, first) = (self.text(word), storage);
            storage = storage.or(qualifier.is_storage().then_some((qualifier, text)));
            self.at(word.extent(), |this| match first.filter(|_| qualifier.is_storage()) {
                _ if qualifier == Qualifier::Patch => _ = this.unsupported("tessellation shaders"),
                _ if !allowed(qualifier) => _ = this.fail(format!("{what} cannot be `{text}`")),
                Some((Qualifier::Const, _)) if qualifier == Qualifier::In => {}
                Some((Qualifier::In, _)) if qualifier == Qualifier::Const => {}
                Some((_, other)) => _ = this.fail(format!("{what} cannot be both `{other}` and `{text}`")),
                None => this.require(since(qualifier), format_args!("`{text}`")),
            });
        }
        for &(name, _) in &qualifiers.layout {
            let text = self.text(name);
            self.at(name.extent(), |this| {
                this.require(Since(300, 140), "`layout`");
                if layouts.contains(&text)
                    || (layouts.contains(&"format") && super::opaque::texel_format(text).is_some())
                {
                    return;
                }
                match unsupported::feature_of_name(text) {
                    Some(feature) => this.unsupported(feature),
                    None => this.report(
                        this.error(format!("{what} cannot have the layout `{text}`"))
                            .with_suggestion(text, layouts.iter().copied()),
                    ),
                };
            });
        }
    }

    pub(super) fn has_layout(&self, qualifiers: &Qualifiers, name: &str) -> bool {
        qualifiers.layout.iter().any(|(written, _)| self.text(*written) == name)
    }

    /// The number in `layout(name = …)`.
    pub(super) fn layout_number(&mut self, qualifiers: &Qualifiers, name: &str) -> Option<u32> {
        let &(word, value) = qualifiers.layout.iter().rfind(|(written, _)| self.text(*written) == name)?;
        let number = value.map(|value| self.constant_integer(value, "a layout qualifier's value")).transpose().ok()?;
        let number = number.filter(|number| (0..=MAX_LAYOUT_NUMBER).contains(number));
        if number.is_none() {
            self.fail_at(
                word.extent(),
                format!("`{name}` needs a number from 0 to {MAX_LAYOUT_NUMBER}, as in `{name} = 1`"),
            );
        }
        number.map(|number| number as u32)
    }
}
