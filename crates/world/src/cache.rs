//! Answers that are worked out once.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;

pub struct Cache<Key, Answer>(RefCell<HashMap<Key, Answer>>);

impl<Key, Answer> Default for Cache<Key, Answer> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<Key: Hash + Eq, Answer: Clone> Cache<Key, Answer> {
    /// `find` may itself ask this cache.
    pub fn get<Question>(&self, question: &Question, find: impl FnOnce() -> Answer) -> Answer
    where
        Key: Borrow<Question>,
        Question: Hash + Eq + ToOwned<Owned = Key> + ?Sized,
    {
        if let Some(answer) = self.0.borrow().get(question) {
            return answer.clone();
        }
        let answer = find();
        self.0.borrow_mut().insert(question.to_owned(), answer.clone());
        answer
    }
}
