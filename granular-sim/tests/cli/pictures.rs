//! `render` and `report.html`.

use std::io::Cursor;

use granular_sim::{RunOptions, Scene};

use crate::harness::*;

fn png(desk: &Desk, name: &str) -> ([u32; 2], Vec<u8>) {
    let mut reader = png::Decoder::new(Cursor::new(desk.read(name))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    ([info.width, info.height], pixels)
}

fn falling_bed() -> Desk {
    Desk::new(&scene(2e-3, 0.1, &bed(300, 0.01, [0.2; 3])))
}

#[test]
fn every_format_of_frame_gives_the_same_pictures_and_the_animation_shows_them() {
    let desk = falling_bed();
    for format in ["vtk", "csv", "lammps"] {
        desk.run(format, &format!("--set output={{every=0.04,formats='{format}'}}"));
    }
    std::fs::remove_file(desk.path("scene.toml")).unwrap();
    for format in ["vtk", "csv", "lammps"] {
        let listed = desk.command(&format!("render {format} --size 240x200 --frames --fps 10")).expect(0, "").stdout;
        assert!(listed.starts_with(&format!("{format}/pictures/final.png\n{format}/pictures/animation.gif\n")));
        assert!(desk.results(&format!("{format}/pictures")) == desk.results("vtk/pictures"), "{format}");
    }
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames: Vec<_> =
        options.read_info(Cursor::new(desk.read("vtk/pictures/animation.gif"))).unwrap().into_iter().collect();
    let stills = [0, 20, 40, 50].map(|step| png(&desk, &format!("vtk/pictures/frame-{step:010}.png")));
    assert!(frames.len() == 4 && stills[3] == png(&desk, "vtk/pictures/final.png") && stills[0].0 == [240, 200]);
    for (index, frame) in frames.into_iter().map(Result::unwrap).enumerate() {
        let error = |still: &[u8]| -> u64 {
            let channels = frame.buffer.chunks(4).flat_map(|pixel| &pixel[..3]);
            channels.zip(still).map(|(a, &b)| u64::from(a.abs_diff(b))).sum()
        };
        assert_eq!((0..4).min_by_key(|&other| error(&stills[other].1)), Some(index));
        assert!(error(&stills[index].1) < 3 * 3 * 240 * 200 && frame.delay == if index < 3 { 10 } else { 100 });
    }
    let one = desk.command("render vtk --time 0.045 --size 160x160 --out one").expect(0, "").stdout;
    assert_eq!(one, "one/frame-0000000020.png\n");

    desk.command("run --example impact --set time.end=0 --out vtk --overwrite").expect(0, "");
    assert!(!desk.path("vtk/pictures").exists(), "pictures of the old run are left");
}

#[test]
fn render_refuses_what_it_cannot_draw() {
    let desk = falling_bed();
    desk.run("out", "--set time.end=0.004 --set output.every=0.002");
    for (flags, complaint) in [
        ("absent", "give the folder that `run` wrote"),
        ("out --size 100000x100000", "each side must be from 160 to 8192"),
        ("out --size big", "such as 1920x1080"),
        ("out --colour sped", "did you mean `speed`?"),
        ("out --colour rank --max-speed 1", "only with colour by speed"),
        ("out --view 0,100", "an elevation from -90 to 90"),
        ("out --cut y=nan", "not a finite number"),
        ("out --zoom nan", "the zoom is NaN"),
        ("out --fps 0", "the rate is 0"),
        ("out --time 5", "the run goes from 0 to 0.004"),
    ] {
        desk.command(&format!("render {flags}")).expect(2, complaint);
    }
    let frame = "out/frames/frame-0000000001.vtu";
    desk.write(frame, &desk.read(frame)[..9000]);
    desk.command("render out").expect(2, "frame-0000000001.vtu is cut short");
    assert!(!desk.path("out/pictures").exists());
}

/// The page without what depends on the machine.
fn picture_and_plots(page: &str) -> Vec<&str> {
    page.lines().filter(|line| line.contains("<img") || line.contains("<svg")).collect()
}

#[test]
fn ranks_draw_the_same_report_and_their_own_colours() {
    let desk = Desk::new(&scene(2e-3, 0.01, &bed(3000, 0.01, [0.5, 0.5, 0.2])));
    desk.run("alone", "");
    for (out, overrides) in [("ranks", &["output.every=0.01"][..]), ("unfilmed", &[])] {
        let scene = Scene::load(desk.path("scene.toml"), overrides).unwrap();
        partition::in_process(2, |group| {
            let mut options = RunOptions::new(desk.path(out));
            options.group = group;
            granular_sim::run(&scene, &options, |_| {}).unwrap();
        });
    }
    assert!(picture_and_plots(&desk.text("ranks/report.html")) == picture_and_plots(&desk.text("alone/report.html")));
    let bluish = |out: &str| {
        desk.command(&format!("render {out} --color rank --size 200x200")).expect(0, "");
        png(&desk, &format!("{out}/pictures/final.png"))
            .1
            .chunks(3)
            .filter(|pixel| pixel[2] > pixel[0].saturating_add(50))
            .count()
    };
    assert!(bluish("ranks") > 300 && bluish("alone") == 0, "{} {}", bluish("ranks"), bluish("alone"));
    desk.command("render unfilmed --colour rank").expect(2, "only VTK frames say which rank");
}

#[test]
fn a_resumed_report_covers_the_whole_run_with_its_warnings_and_names_stay_text() {
    let floor = FLOOR.replace("'floor'", "'<i>\"a, b\"</i>'");
    let desk =
        Desk::new(&scene(1e-3, 0.05, &(sphere(0.01, [0.0, 0.0, -0.001]) + &sphere(0.01, [0.1, 0.0, 0.02]) + &floor)));
    desk.run("whole", "");
    desk.run("out", "--set time.end=0.02");
    desk.run("out", "--resume");
    let (page, whole) = (desk.text("out/report.html"), desk.text("whole/report.html"));
    assert!(picture_and_plots(&page) == picture_and_plots(&whole) && picture_and_plots(&page).len() == 7);
    assert_eq!(page.matches("<li>1 body starts in the solid behind the wall").count(), 1);
    assert!(
        page.contains("Force on &#60;i&#62;&#34;a, b&#34;&#60;/i&#62;")
            && !page.contains("<i>")
            && !page.contains("://")
    );
}

#[test]
fn completions_know_the_commands() {
    let desk = falling_bed();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = desk.command(&format!("completions {shell}")).expect(0, "").stdout;
        assert!(script.contains("render") && script.contains("max-speed"), "{shell}");
    }
}
