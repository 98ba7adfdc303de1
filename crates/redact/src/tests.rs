use serde_json::json;

use super::*;
use crate::json::MAX_JSON_BYTES;
use crate::marks::omitted;
use crate::text::MAX_COMMAND_BYTES;

fn of(text: &str) -> String {
    let mut text = text.to_owned();
    command(&mut text);
    text
}

/// In each, what stands between `«` and `»` must go, and all else must stay.
const SECRETS: &[&str] = &[
    "export GITHUB_TOKEN=«abc» && make",
    "DB_PASSWORD='«two words»' API_KEY=\"«a\\\"b»\" ./run",
    "docker run -e POSTGRES_PASSWORD=«hunter2» -p 5432:5432 postgres",
    "gh api --token «abc» --password=«def» /user",
    "git clone https://me:«p@ss/w0rd»@example.com/a@b.git",
    "git clone https://«0123456789abcdef0123456789:x-oauth-basic»@example.com/a.git",
    "psql postgres://app:«hunter2»@db:5432/app",
    "curl -H 'Authorization: «Basic dXNlcjpwYXNz»' -H \"X-Api-Key: «abc»\" example.com",
    "curl -H \"Cookie: «a=1; session=2»\" 'https://example.com/?a=1&access_token=«abc»&key=«def»'",
    "curl -u me:«hunter2» a; curl -sSu 'me:«a b»' a; curl --user «key123:» a; curl -ume:«pw» a",
    "curl -d '{\"password\": \"«a b»\", \"user\": \"me\"}' a",
    "curl -d \"{\\\"client_secret\\\":\\\"«abc»\\\"}\" a",
    "mysql -u root -p«hunter2» app; mysqldump -p'«a b»' app; mkdir -p out",
    "sshpass -p «hunter2» ssh -p 22 host; redis-cli -a «pw» ping; docker login -u me -p «pw»",
    "psql -c \"ALTER USER app PASSWORD '«pw»'\"; mysql -e \"CREATE USER a IDENTIFIED BY '«pw»'\"",
    "aws configure set aws_secret_access_key «abc/def»",
    "gh secret set NAME --body '«abc»'",
    "use «ghp_0123456789abcdefghij0123456789abcdef» «AKIAIOSFODNN7EXAMPLE» «sk-ant-api03-abcDEF0123456789xyz»",
    "use 'a\\n«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»'",
    "curl https://api.telegram.org/bot123456789:«AAabcdefghijklmnopqrstuvwxyz0123456»/getMe",
    "curl https://hooks.slack.com/services/«T000/B000/abcdefghijklmnopqrstuv01»",
    "use '-----BEGIN RSA PRIVATE KEY-----«\nProc-Type: 4,ENCRYPTED\nMIIE+/==\n»-----END RSA PRIVATE KEY-----'",
    "kubectl apply -f - <<E\nstringData:\n  password: «hunter»\nE",
    "python3 -c 'api_key = \"«abc»\"; os.environ[\"DB_PASSWORD\"] = \"«é»\"'",
    "run ${API_TOKEN:-«abc123»}",
];

#[test]
fn secrets_go_and_the_rest_stays() {
    for case in SECRETS {
        let kept = |(index, part)| if index % 2 == 0 { part } else { MARK };
        let expected: String = case.split(['«', '»']).enumerate().map(kept).collect();
        assert_eq!(of(&case.replace(['«', '»'], "")), expected);
        assert!(!command(&mut expected.clone()), "a second pass changes {expected}");
    }
}

#[test]
fn a_secret_is_found_behind_one_whose_quote_is_odd() {
    let kept = of("curl -a\" -u \"me:pw ghp_0123456789abcdefghij0123456789abcdef");
    assert_eq!(kept, "curl -a\" -u \"me:REDACTED REDACTED");
}

#[test]
fn ordinary_text_is_untouched() {
    for case in [
        "git commit -m 'Refresh the token: it expired'",
        "curl -H \"Authorization: Bearer $TOKEN\" -u \"me:$PASSWORD\" https://example.com:8080/a@b",
        "TOKEN=$(cat file) PASSWORD=\"${OTHER}\" SECRET= run",
        "grep \"API_KEY=\" .env.example && rm -r \"build\"",
        "grep -r '-----BEGIN PRIVATE KEY-----' src",
        "mysql -p app; git push -u origin main; npm i https://example.com/@scope/a.tgz",
        "pip install sk-learn-compatible-models; echo $npm_config_user_agent_string",
        "git show 0123456789abcdef0123456789abcdef01234567",
        "echo hello 2>&1 >/dev/null; echo \"$HOME\" > where; echo a | grep b > c",
        "python3 - <<'E' > out\nprint(1)\nE",
        "git commit -m \"$(cat <<'E'\nA message\nE\n)\"",
        "gpg --list-secret-keys 2>&1; USE_CREDENTIALS=false run",
        "would show a secret: /home/dev/app2/.env",
    ] {
        assert_eq!(of(case), case);
    }
}

#[test]
fn text_that_goes_into_a_file_is_left_out() {
    for (case, expected) in [
        ("cat > a <<'E' && ls\none\ntwo\nE\nrm b", "cat > a <<'E' && ls\n[8 bytes omitted]\nE\nrm b"),
        ("cat <<-E | sudo tee a\n\tone\n\tE", "cat <<-E | sudo tee a\n[5 bytes omitted]\n\tE"),
        ("cat <<E >a\none\n$(date)\nE", "cat <<E >a\n[4 bytes omitted]\n$(date)\nE"),
        ("sh <<A; cat <<B >b\nls\nA\ntwo\nB", "sh <<A; cat <<B >b\nls\nA\n[4 bytes omitted]\nB"),
        ("cat >a <<E; ls 'x\ny'\none\nE", "cat >a <<E; ls 'x\ny'\n[4 bytes omitted]\nE"),
        ("sudo sh -c 'cat >a <<E\none\nE\nls'", "sudo sh -c 'cat >a <<E\n[4 bytes omitted]\nE\nls'"),
        ("echo -n one two >> a", "echo -n '[7 bytes omitted]' >> a"),
        (
            "{ printf 'a'; ls; } > a; tee b <<< two",
            "{ printf '[3 bytes omitted]'; ls; } > a; tee b <<< '[3 bytes omitted]'",
        ),
        (
            "echo pw | docker login --password-stdin",
            "echo '[2 bytes omitted]' | docker login --password-stdin",
        ),
        ("if; cat > a <<E\none", "if; cat > a <<E\n[3 bytes omitted]\n"),
    ] {
        assert_eq!(of(case), expected);
        assert_eq!(of(expected), expected);
    }
}

/// What stands between `«` and `»` must give way to its length.
const SCRIPTS: &[&str] = &[
    "sed -i 's/«old»/«a\\/b»/g; /«gone»/d' a 's/file/name/'",
    "sed -ui 's/«a»/«b»/' a; sed -I '' 's/«a»/«b»/' a",
    "sed -i '' -e 's|«é»||' -e \"3a «new line»\" a",
    "find . -exec sed -E -i.bak '/«x»/i\\\n«one\\\ntwo»\nw out' {} +",
    "sed -i 's/.*/rm a/e' a; sed -n 's/a/b/p' a; sed -i \"s/a/$(date)/\" a; sed -i 's/a/'\"$b\"'/' a",
    "python3 -c \"open('a', 'w').write('«one»' + \\\"«it's»\\\"); print('done')\"",
    "node -e 'fs.writeFileSync(path.join(\"a\", \"b\"), `«one»`, \"utf8\")'",
    "python3 - <<'E'\n# it's new\nnew = \"\"\"«one\nexec('two')»\"\"\"\np = Path('a')\n\
     p.write_text(p.read_text().replace('«old»', new))\nos.remove('b')\nE\nls",
    "python3 <<'E'\nopen('a', 'w').write('«one»')\nos.system('ls\\nrm b'.replace('b', 'c'))\nE",
    "python3 -c 'f.write(f\"{os.remove(a)}\"); f.write(f\"«{a}»\")'",
    "python3 -c 'sys.stdout.write(\"one\\ntwo\".replace(\"a\", \"b\"))'",
];

#[test]
fn text_that_a_script_writes_is_left_out_and_what_it_does_stays() {
    for case in SCRIPTS {
        let kept =
            |(index, part): (usize, &str)| if index % 2 == 0 { part.into() } else { omitted(part.len()) };
        let expected: String = case.split(['«', '»']).enumerate().map(kept).collect();
        assert_eq!(of(&case.replace(['«', '»'], "")), expected);
        assert_eq!(of(&expected), expected);
    }
}

#[test]
fn an_odd_quote_hides_no_command() {
    assert_eq!(of("ls 'token=\"x'; rm -r work; ls '\"'"), "ls 'token=\"REDACTED'; rm -r work; ls '\"'");
    assert_eq!(of("TOKEN=\"x$(rm -r work)\""), "TOKEN=\"REDACTED$(rm -r work)\"");
}

#[test]
fn inputs_lose_secrets_and_contents_and_stay_small() {
    let mut input = json!({"path": "a", "content": "text", "auth": {"password": 1234},
                           "env": [{"name": "API_KEY", "value": "abc"}], "url": "https://a:b@c/"});
    assert!(json(&mut input));
    let expected = json!({"path": "a", "content": "[4 bytes omitted]", "url": "https://a:REDACTED@c/",
                          "env": [{"name": "API_KEY", "value": MARK}]});
    assert!(!input.to_string().contains("1234"));
    input.as_object_mut().unwrap().remove("auth");
    assert_eq!(input, expected);

    let mut rows = json!(vec![json!({"cell": "é".repeat(3000)}); 1000]);
    assert!(json(&mut rows) && rows.to_string().len() < 2 * MAX_JSON_BYTES);
}

#[test]
fn a_long_command_keeps_both_ends() {
    let short = of(&format!("ls {}; rm end", "é".repeat(100_000)));
    assert!(short.len() <= MAX_COMMAND_BYTES && short.starts_with("ls é") && short.ends_with("; rm end"));
    assert!(short.contains(" bytes cut]"));
}

#[test]
fn no_mix_of_pieces_panics() {
    let text = SECRETS.join(" ") + &SCRIPTS.join(" ") + " cat <<E >a \n E \n echo ` \\ %3";
    let pieces: Vec<&str> = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut mixed = String::new();
        for _ in 0..4 {
            mixed.extend(pieces.iter().skip(random.usize(..pieces.len())).take(random.usize(1..6)).copied());
        }
        assert!(of(&mixed).len() < mixed.len() + 200);
    }
}

#[test]
fn a_secret_of_any_length_goes_whole() {
    for length in (490..530).chain([5000]) {
        let long = "a1".repeat(length / 2) + &"b".repeat(length % 2);
        for start in ["TOKEN=", "curl -u me:", "curl -H Authorization:"] {
            assert_eq!(of(&format!("{start}{long}")), format!("{start}{MARK}"));
        }
        assert_eq!(of(&format!("use eyJ{long}.{long} now")), format!("use {MARK} now"));
    }
}
