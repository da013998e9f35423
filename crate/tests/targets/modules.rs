//! WESL's imports and conditions.

use shaderlens::{Compilation, Compiler, Input, Options};

const ENTRY: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(shade()); }";

fn link(main: &str, files: &[(&str, &str)], feature: Option<&str>) -> Compilation {
    let mut options = Options::default();
    options.size = [1, 1];
    options.defines.extend(feature.map(|name| (name.to_owned(), "1".to_owned())));
    let compiler =
        files.iter().fold(Compiler::new(options), |compiler, &(name, text)| compiler.with_file(Input::new(name, text)));
    compiler.compile(&[Input::new("main.wesl", format!("{main}\n{ENTRY}"))])
}

fn red(compilation: &Compilation) -> String {
    compilation.run().unwrap_or_else(|error| panic!("{error}")).to_string().split(' ').next().unwrap().to_owned()
}

#[test]
fn imports_keep_the_names_of_two_files_apart() {
    let files = [
        ("light/sun.wesl", "import super::moon; const K = 2.0; fn power() -> f32 { return K + moon::K; }"),
        ("light/moon.wesl", "const K = 30.0; fn broken() { missing(); }"),
    ];
    let main = "import package::light::sun::{power as sun}; const K = 100.0; fn shade() -> f32 { return K + sun(); }";
    assert_eq!(red(&link(main, &files, None)), "132");
}

#[test]
fn features_choose_declarations_and_statements() {
    let main = "@if(DARK) const K = 1.0; @else const K = 2.0; fn shade() -> f32 { var k = K; @if(!DARK) { k += 5; } return k; }";
    assert_eq!([None, Some("DARK")].map(|feature| red(&link(main, &[], feature))), ["7", "1"]);
}

#[test]
fn a_feature_chooses_a_group_of_declarations() {
    let main = "@if(DARK) { const K = 1.0; @if(false) const L = 9.0; @else const L = 2.0; } @else { const K = 30.0; const L = K; }
        fn shade() -> f32 { return K + L; }";
    assert_eq!([None, Some("DARK")].map(|feature| red(&link(main, &[], feature))), ["60", "3"]);
}

#[test]
fn errors_name_the_file_that_is_wrong_or_missing() {
    let main = "import package::tone::shade;";
    assert!(link(main, &[], None).module().unwrap_err().to_string().contains("tone.wesl"));
    let wrong = link(main, &[("tone.wesl", "\nfn shade() -> f32 { return true; }")], None);
    assert!(wrong.module().unwrap_err().to_string().contains("tone.wesl:2:"));
}

#[test]
fn a_library_keeps_a_struct_whose_name_an_import_has_too() {
    let main = "import package::shapes::Pair; struct Part { own: i32 } fn make() -> Pair { return Pair(); }";
    let shapes = Input::new("shapes.wesl", "struct Part { other: u32 } struct Pair { part: Part }");
    let library = Compiler::new(Options::default()).with_file(shapes).compile(&[Input::new("main.wesl", main)]);
    let text = String::from_utf8(library.output(shaderlens::Format::Wgsl).unwrap().bytes).unwrap();
    assert_eq!(red(&link(&format!("{text}\nfn shade() -> f32 {{ return f32(Part(3).own); }}"), &[], None)), "3");
}
