//! What the lowerings of a parser's tree share: a bound on depth, and a way to gather children.

use super::tree::{MAX_DEPTH, Node};

#[derive(Default)]
pub struct Descent {
    depth: usize,
    /// Some part of the tree lay past [`MAX_DEPTH`].
    pub too_deep: bool,
    /// The lowered children of a node that has no form of its own, as the parser's visitor meets them.
    pub children: Vec<Node>,
}

pub trait Lower {
    fn descent(&mut self) -> &mut Descent;

    /// Runs `lower` one level deeper, unless that passes the limit.
    fn nested(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        if self.descent().depth == MAX_DEPTH {
            self.descent().too_deep = true;
            return Node::too_deep();
        }
        self.descent().depth += 1;
        let node = lower(self);
        self.descent().depth -= 1;
        node
    }

    /// Returns the children that `walk` visits.
    fn children(&mut self, walk: impl FnOnce(&mut Self)) -> Vec<Node> {
        let first = self.descent().children.len();
        walk(self);
        self.descent().children.split_off(first)
    }
}
