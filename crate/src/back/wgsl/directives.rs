//! `enable`, `requires` and `diagnostic`.

use super::Wgsl;
use crate::analysis::effects::Effects;
use crate::analysis::uniformity::Collective;
use crate::back::text::{Printer, Usage};
use crate::ir::{Module, Scalar};
use crate::ops::Effect;

impl Printer<'_, Wgsl> {
    pub(super) fn directives(&mut self, usage: &Usage) {
        let (module, settings) = (self.module, &self.module.settings);
        let mut enables: Vec<&str> = settings.enables.iter().map(|&name| &module[name]).collect();
        for needed in needed_extensions(module, usage) {
            enables.extend((!enables.contains(&needed)).then_some(needed));
        }
        let requires = settings.requires.iter().map(|&name| &module[name]).collect();
        for (keyword, names) in [("enable ", enables), ("requires ", requires)] {
            if !names.is_empty() {
                self.put(keyword);
                self.list(names, Self::put);
                self.page.line(";");
            }
        }
        let mut filters: Vec<(&str, &str)> =
            settings.filters.iter().map(|filter| (&module[filter.severity], &module[filter.rule])).collect();
        let effects = Effects::default();
        for (kind, rule) in
            [(Collective::Derivative, "derivative_uniformity"), (Collective::Subgroup, "subgroup_uniformity")]
        {
            let is_wanted = settings.lenient.uniformity && kind.is_conditional_in(module, &effects);
            if is_wanted && filters.iter().all(|filter| filter.1 != rule) {
                filters.push(("off", rule));
            }
        }
        for (severity, rule) in filters {
            self.diagnostic(severity, rule);
            self.page.line(";");
        }
    }

    pub(super) fn diagnostic(&mut self, severity: &str, rule: &str) {
        let lexicon = self.names.lexicon;
        let rule: Vec<_> = rule.splitn(2, '.').map(|part| lexicon.identifier(part)).collect();
        self.page.format(format_args!("diagnostic({}, {})", lexicon.identifier(severity), rule.join(".")));
    }
}

fn needed_extensions(module: &Module, usage: &Usage) -> Vec<&'static str> {
    let entries = module.entry_points().filter_map(|(_, function)| function.entry.as_ref());
    let direct = entries.flat_map(|entry| entry.inputs.iter().chain([&entry.output]).flatten());
    let structs = module.types.structs().filter(|(id, _)| usage.structs[*id] > 0);
    let members = structs.flat_map(|(_, definition)| definition.members.iter().flat_map(|member| &member.io));
    let for_io = direct.chain(members).filter_map(|io| io.extension());
    let has_subgroups = usage.ops.iter().any(|op| op.def().effect == Effect::Subgroup);
    let for_code = [(usage.has_scalar(Scalar::F16), "f16"), (has_subgroups, "subgroups")];
    for_code.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name)).chain(for_io).collect()
}
