//! Policy files as people write them.

use shutgate_policy::config::Layer;
use shutgate_policy::settings::Size;

fn problem(text: &str) -> String {
    Layer::parse(text.as_bytes(), analysis::analyze).unwrap_err().to_string()
}

#[test]
fn an_error_has_its_line_and_a_suggestion() {
    let rule = "[[custom_rules]]\nname='x'\nreason='r'\ncommands=['make it']\n";
    let cases = [
        ("\nmdoe='strict'", "line 2: unknown key `mdoe`. Did you mean `mode`?"),
        ("mode='Strict'", "line 1: unknown value `Strict`. Did you mean `strict`?"),
        ("[seats.a]\n\ngaurded=[]", "line 3: unknown key `gaurded`. Did you mean `guarded`?"),
        (
            "\n[rules.'work.discrad']\nlevel='warn'",
            "line 2: there is no rule `work.discrad`. Did you mean `work.discard`?",
        ),
        ("[rules.work.discard]\nlevel='warn'", "A code is quoted"),
        ("[rules.'control.plane']\nlevel='auth'", "line 1: `control.plane` always blocks"),
        ("[rules.'control.plane']\nrelease='token'", "always blocks"),
        (
            "[[exceptions]]\nreason='r'\nrule='vital.folder'\ntarget='/usr'",
            "line 3: `vital.folder` always blocks",
        ),
        (
            "[[exceptions]]\nreason='r'\nrule='work.delete'\ntarget='/**'",
            "line 4: an exception needs a narrower target",
        ),
        ("guarded=[\n'/a',\n'$HOME/b']", "line 3: `$HOME/b` is not expanded"),
        ("version=2", "line 1: this Shutgate reads only version 1"),
        ("mode='strict'\nmode", "line 2: "),
        (rule, "line 1: a rule needs an example"),
        (
            &format!("{rule}stops=['make it',\n'make all']"),
            "line 6: the rule `x` does not stop its example `make all`",
        ),
        (
            &format!("{rule}stops=['make it']\npasses=['sudo make it']"),
            "line 6: the rule `x` stops its example",
        ),
        (&format!("{rule}stops=['make it']\n{rule}"), "line 7: there are two rules named `x`"),
    ];
    let others = "guarded=[' '] => is empty
        guarded=['~ann/a'] => is not expanded
        scratch=['a/*'] => not a pattern
        build_folders=['a/b'] => plain name
        known_hosts=['https://a'] => not an address
        protected_branches=[\"a\\tb\"] => control character
        seats.''.mode='light' => needs a name
        seats.a.version=1 => belongs at the top
        seats.a.seats.b.mode='light' => has no seats
        seats.a.scratch=['$A'] => is not expanded
        exceptions=[{rule='work.*', target='a', reason='r'}] => not a pattern
        exceptions=[{rule='work.delete', target='a', reason=' '}] => needs a reason
        custom_rules=[{name='a b', reason='r', tools=['a'], stops=['a']}] => made of letters
        custom_rules=[{name='', reason='r', tools=['a'], stops=['a']}] => made of letters
        custom_rules=[{name='a', reason='r', tools=['a'], on=['read'], stops=['a']}] => goes with `paths`
        lanes.long=[''] => is empty
        ship={promote='a', production='example.com'} => must begin with https://
        ship={check='a', report='../r'} => must lie in the project
        ship={check='a', report='/r'} => must lie in the project";
    for (text, expected) in cases.into_iter().chain(others.lines().filter_map(|line| line.split_once(" => ")))
    {
        assert!(problem(text).contains(expected), "{text}: {}", problem(text));
    }
    assert!(Layer::parse(b"\xff\xfem\0o\0", analysis::analyze).unwrap_err().message.contains("UTF-8"));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let saved = Layer::parse("\u{feff}mode='strict'\r\nguarded=['/a']".as_bytes(), analysis::analyze);
    assert_eq!(saved, Layer::parse(b"mode='strict'\nguarded=['/a']\n", analysis::analyze));
    assert!(Layer::parse(b"# nothing yet\nversion=1", analysis::analyze).unwrap().is_empty());
}

#[test]
fn the_manuals_examples_are_valid() {
    let page = include_str!("../../../../docs/policy.md");
    let examples: Vec<_> =
        page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() > 1);
    examples.iter().for_each(|example| drop(Layer::parse(example.as_bytes(), analysis::analyze).unwrap()));
}

#[test]
fn what_only_tightens_a_block_or_names_a_plain_place_is_valid() {
    let text = "guarded=['~', '~/a']\nrules.'control.plane'={level='block', release='person'}\nrules.'team.lint'.level='warn'\n\
                ship={promote='a', production='http://localhost'}";
    assert!(!Layer::parse(text.as_bytes(), analysis::analyze).unwrap().is_empty());
}

#[test]
fn a_size_is_read_and_shown_in_each_unit() {
    for (text, bytes) in
        [("1.50 KiB", 1536), ("1.00 MiB", 1 << 20), ("3.00 GiB", 3 << 30), ("2.00 TiB", 2 << 40)]
    {
        assert_eq!(Size::try_from(text.to_owned()), Ok(Size(bytes)));
        assert_eq!(String::from(Size(bytes)), text);
    }
    assert_eq!(Size::try_from("10 GB".to_owned()), Ok(Size(10_000_000_000)));
    assert!(["-1 KiB", "inf KiB", "1"].iter().all(|text| Size::try_from(text.to_string()).is_err()));
}
