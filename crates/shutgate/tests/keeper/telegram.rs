//! Telegram as the Bot API's documentation describes it, with faults on demand.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::calls::until;

pub const TOKEN: &str = "123456789:AAtestTESTtestTESTtestTESTtestTEST0";
pub const OWNER: i64 = 4242;

#[derive(Clone, Copy)]
pub enum Fault {
    RetryAfter(u64),
    BadGateway,
    Dropped,
}

#[derive(Default)]
pub struct State {
    /// What the next calls of `sendMessage` meet, where `None` is success.
    pub faults: VecDeque<Option<Fault>>,
    /// What they meet after that.
    pub outage: Option<Fault>,
    pub attempts: Vec<Instant>,
    pub sent: Vec<Value>,
    pub answers: Vec<String>,
    /// Those that have not been confirmed.
    pub updates: Vec<Value>,
    pub last_id: i64,
}

pub struct Telegram {
    url: String,
    state: Arc<Mutex<State>>,
}

fn ok(result: Value) -> Option<(u16, String)> {
    Some((200, json!({"ok": true, "result": result}).to_string()))
}

fn error(code: u16, description: &str, parameters: Value) -> Option<(u16, String)> {
    Some((
        code,
        json!({"ok": false, "error_code": code, "description": description, "parameters": parameters})
            .to_string(),
    ))
}

impl Telegram {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State { last_id: 500, ..State::default() }));
        let shared = state.clone();
        let url = crate::server::serve(move |path, body| {
            let body: Value = serde_json::from_str(body).unwrap();
            match path.strip_prefix(&format!("/bot{TOKEN}/")) {
                None => error(401, "Unauthorized", Value::Null),
                Some("sendMessage") => send_message(&mut shared.lock().unwrap(), body),
                Some("getUpdates") => get_updates(&shared, &body),
                Some("answerCallbackQuery") => {
                    shared.lock().unwrap().answers.push(body["text"].as_str().unwrap().into());
                    ok(json!(true))
                }
                Some("editMessageReplyMarkup") => ok(json!({"message_id": body["message_id"]})),
                Some(_) => error(404, "Not Found", Value::Null),
            }
        });
        Self { url, state }
    }

    pub fn config(&self) -> String {
        format!("[telegram]\ntoken = \"{TOKEN}\"\nowner = {OWNER}\nurl = \"{}\"\n", self.url)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn texts(&self) -> Vec<String> {
        self.state().sent.iter().map(|message| message["text"].as_str().unwrap().into()).collect()
    }

    /// The first message that holds `text`, once there is one.
    pub fn wait_for(&self, text: &str) -> Value {
        let find = || self.texts().iter().position(|sent| sent.contains(text));
        until(|| find().is_some());
        let index = find().unwrap();
        self.state().sent[index].clone()
    }

    pub fn write(&self, user: i64, text: &str) {
        self.update("message", json!({"message_id": 1, "from": {"id": user}, "chat": {"id": user, "type": "private"}, "text": text}));
    }

    pub fn press(&self, user: i64, message: &Value, label: &str) {
        let mut buttons =
            message["reply_markup"]["inline_keyboard"].as_array().unwrap().iter().map(|row| &row[0]);
        let data = &buttons.find(|button| button["text"] == label).unwrap()["callback_data"];
        let message = json!({"message_id": 1, "chat": {"id": OWNER}});
        self.update(
            "callback_query",
            json!({"id": "1", "from": {"id": user}, "message": message, "data": data}),
        );
    }

    /// Returns once the keeper has confirmed every update.
    pub fn settle(&self) {
        until(|| self.state().updates.is_empty());
    }

    fn update(&self, kind: &str, content: Value) {
        let mut state = self.state();
        state.last_id += 1;
        let update = json!({"update_id": state.last_id, kind: content});
        state.updates.push(update);
    }
}

fn send_message(state: &mut State, message: Value) -> Option<(u16, String)> {
    state.attempts.push(Instant::now());
    let text = message["text"].as_str().unwrap();
    let mut buttons = message["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    match state.faults.pop_front().unwrap_or(state.outage) {
        Some(Fault::RetryAfter(wait)) => error(429, "Too Many Requests", json!({"retry_after": wait})),
        Some(Fault::BadGateway) => Some((502, "<html>Bad Gateway</html>".into())),
        Some(Fault::Dropped) => None,
        None if message["chat_id"] != OWNER => error(400, "Bad Request: chat not found", Value::Null),
        None if text.trim().is_empty() => error(400, "Bad Request: message text is empty", Value::Null),
        None if text.encode_utf16().count() > 4096 => {
            error(400, "Bad Request: message is too long", Value::Null)
        }
        None if buttons.any(|row| row[0]["callback_data"].as_str().unwrap().len() > 64) => {
            error(400, "Bad Request: BUTTON_DATA_INVALID", Value::Null)
        }
        None => {
            state.sent.push(message);
            ok(json!({"message_id": state.sent.len()}))
        }
    }
}

fn get_updates(state: &Mutex<State>, query: &Value) -> Option<(u16, String)> {
    let give_up = Instant::now() + Duration::from_secs(query["timeout"].as_u64().unwrap_or(0).min(5));
    state.lock().unwrap().updates.retain(|update| update["update_id"].as_i64() >= query["offset"].as_i64());
    until(|| Instant::now() >= give_up || !state.lock().unwrap().updates.is_empty());
    ok(json!(state.lock().unwrap().updates))
}
