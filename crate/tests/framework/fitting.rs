//! `--rename`, `--bind` and `--block`.

use serde_json::{Value, json};

use crate::folder::Folder;

const FIT: &str = "--block frame=tint,time@32 --bind frame=1:0 --rename paint_sampler=soft --bind soft=0:0 \
                   --rename main=shade";

fn folder() -> Folder {
    let source = "precision highp float; uniform float time, gain; uniform vec3 tint; uniform sampler2D paint;
        void main() { gl_FragColor = texture2D(paint, tint.xy) * time + vec4(tint, gain); }";
    Folder::with(&[("a.frag", source)])
}

#[test]
fn the_output_has_the_interface_that_was_asked_for() {
    let folder = folder();
    folder.ok(&format!("compile a.frag {FIT} -o a.wgsl"));
    for line in [format!("compile a.frag {FIT} --to reflection"), "compile a.wgsl --to reflection".to_owned()] {
        let reflection: Value = serde_json::from_str(&folder.ok(&line)).unwrap();
        let binding = |name: &str| reflection["bindings"].as_array().unwrap().iter().find(|it| it["name"] == name);
        let places = ["frame", "soft", "paint", "uniforms"]
            .map(|name| binding(name).map(|it| json!([it["group"], it["binding"]])));
        assert_eq!(json!(places), json!([[1, 0], [0, 0], [0, 1], [0, 2]]), "{line}");
        let members = &binding("frame").unwrap()["buffer"]["members"];
        let time = members.as_array().unwrap().iter().find(|member| member["name"] == "time").unwrap();
        assert_eq!(json!([members[0]["name"], members[0]["offset"], time["offset"]]), json!(["tint", 0, 32]));
        assert_eq!(reflection["entryPoints"][0]["name"], "shade");
    }
}

#[test]
fn the_check_follows_a_fitted_shader_to_its_output() {
    for format in ["wgsl", "spirv"] {
        let verdicts = folder().ok(&format!("check a.frag {FIT} --entry main --to {format}"));
        for step in ["gather-uniforms", "fit-host", "output"] {
            assert!(verdicts.contains(&format!("{step}: same")), "{verdicts}");
        }
    }
}

#[test]
fn what_cannot_be_done_is_refused() {
    for (options, message) in [
        ("--bind pain=0:0", "there is no resource `pain`"),
        ("--bind paint=0:0 --bind uniforms=0:0", "two resources are given group 0 binding 0"),
        ("--rename main=paint", "the name is taken"),
        ("--rename main=a(){}", "that is no identifier"),
        ("--rename typo=paint", "there is no entry point or resource `typo`"),
        ("--block a-b=time", "that is no identifier"),
        ("--block frame=tine", "there is no loose uniform `tine`"),
        ("--block frame=time,tint@4", "`tint` cannot be at offset 4"),
        ("--block paint=time", "the name is taken"),
    ] {
        for command in ["compile", "trace"] {
            let finished = folder().run(&format!("{command} a.frag {options}"));
            assert!(finished.status == 1 && finished.err.contains(message), "{options}: {}", finished.err);
        }
    }
}
