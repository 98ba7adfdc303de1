//! `spend`.

use super::*;

fn report(sandbox: &Sandbox, more: &str) -> Value {
    serde_json::from_str(&sandbox.ok(&format!("spend report --json{more}"))).unwrap()
}

#[test]
fn parallel_calls_sum_exactly_with_a_cost_per_unit() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| sandbox.ok("spend add 0.1 --label art --units 4 --unit image"));
        }
    });
    sandbox.ok("spend add 1.5e-05 --label \x1b[2Jsearch --units 0");
    let json = report(&sandbox, "");
    assert_eq!(json["total"], "0.600015");
    assert_eq!((&json["rows"][1]["per_unit"], &json["rows"][0]["per_unit"]), (&"0.025".into(), &Value::Null));
    assert_has(&sandbox.ok("spend report"), r"\u{1b}[2Jsearch");
    assert_eq!(report(&sandbox, " --until 2020-01-01")["total"], "0.00");
}

#[test]
fn nothing_lowers_the_total() {
    let sandbox = Sandbox::new();
    sandbox.ok("spend add 5");
    for cost in ["-5", "-1e-2", "1e40", "five"] {
        exits(sandbox.run(&format!("spend add {cost}")), 2);
    }
    assert_eq!(report(&sandbox, "")["total"], "5.00");
}

#[test]
fn the_report_says_what_is_left_of_the_cap() {
    let sandbox = Sandbox::new();
    sandbox.put(".shutgate/policy.toml", "[spend]\ncap = 0.3\n");
    sandbox.ok("spend add 0.1");
    assert_has(&sandbox.ok("spend report"), "Left: 0.20 of the policy's limit of 0.30");
}
