use policy::settings::Size;

use super::{Config, Probe};

fn problem(text: &str) -> String {
    Config::parse(text).err().expect(text).to_string()
}

#[test]
fn an_error_has_its_line_and_a_way_out() {
    for (text, expected) in [
        ("[watch.a]\nkind = \"disk\"\nwran = \"1 GiB\"", "line 3: unknown key `wran`. Did you mean `warn`?"),
        ("[watch.a]\n\nkind = \"dsik\"", "line 3: unknown value `dsik`. Did you mean `disk`?"),
        (
            "[watch.a]\nkind = \"command\"\nrun = \"true\"\ncode = 1",
            "line 4: unknown key `code`. Did you mean `codes`?",
        ),
        ("[watch.a]\nkind = \"disk\"\nwarn = \"20\"", "line 3: `20` is no size"),
        ("[watch.a]\nkind = \"disk\"\nevery = \"0s\"", "line 3: `0s` is no length of time"),
        ("\n[watch.a]\npath = \"/\"", "line 2: a watch needs a `kind`"),
        ("\n[watch.a]\nkind = \"command\"", "line 2: missing field `run`"),
        ("[seats.a]\nfolder = \"/\"", "line 1: unknown key `seats`. Did you mean `seat`?"),
        ("[seat.\"a;b\"]\nfolder = \"/\"", "line 1: `a;b` is no name"),
        ("[cron.a]\nschedule = \"0 9 * *\"\nrun = \"true\"", "line 1: `0 9 * *` is no schedule"),
        ("[cron.a]\nschedule = \"0 9 30 2 *\"\nrun = \"true\"", "line 1: `0 9 30 2 *` never comes"),
        ("[cron.a]\nevery = \"1h\"\nzone = \"Berlin\"\nrun = \"true\"", "line 1: `Berlin` is no time zone"),
        (
            "[seat.main]\nfolder = \"/\"\n[cron.a]\nevery = \"1h\"\nseat = \"mian\"\nprompt = \"go\"",
            "line 5: no seat is called `mian`. Did you mean `main`?",
        ),
    ] {
        assert!(problem(text).starts_with(expected), "{}", problem(text));
    }
}

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    let text = "\u{feff}[watch.a]\r\nkind = \"disk\"\r\nwarn = \"1.5TiB\"\r\nevery = \"2 days\"\r\n\
                [cron.b]\r\nat = 2030-01-02T03:04:00Z\r\nrun = \"true\"";
    let config = Config::parse(text).unwrap();
    let Probe::Disk(disk) = &config.watches["a"].probe else { panic!("no disk watch") };
    assert_eq!((disk.warn, disk.critical), (Size(3 << 39), Size(10 << 30)));
    assert_eq!(config.watches["a"].every().to_string(), "2d");
    assert_eq!(config.crons["b"].schedule.to_string(), "at 2030-01-02T03:04:00Z");
}
