//! The word lists. Each line is spellings with `|` between, then `=` and their replacement. Without one, it
//! can be cut. A word that has a plain technical use (`terminate`, `implement`, `robust`) is left out.

use super::flaw::Kind;

const STOCK_PHRASES: &str = "\
it's worth noting|it is worth noting|it's worth mentioning|it is worth mentioning
it's important to note|it is important to note|it should be noted|please note that
i hope this helps|hope this helps|i hope this finds you well|i hope this message finds you well
i hope this email finds you well|great question|you're absolutely right|happy to help
don't hesitate to|do not hesitate to|feel free to
at the end of the day|needless to say|it goes without saying|when all is said and done
last but not least = last
in a nutshell = in short
rest assured|make no mistake|without further ado
tip of the iceberg = a small part
a testament to = proof of
game changer|game changing = a big change
delve into|dive into = look at
delves into|dives into = looks at
delving into|diving into = looking at
in today's fast paced world|in the ever evolving
move the needle = help
moves the needle = helps
on the same page = agreed
think outside the box = try something new
smoking gun = proof
silver bullet = cure
plays a crucial role|plays a key role|plays a vital role = matters";

const LONG_WORDS: &str = "\
utilize|utilise = use
utilizes|utilises = uses
utilized|utilised = used
utilizing|utilising = using
approximately = about
commence = start
commenced = started
facilitate = help
facilitates = helps
endeavor|endeavour = try
ascertain = find out
demonstrate = show
demonstrates = shows
demonstrated = showed
subsequently = then
consequently = so
additionally|furthermore|moreover = also
nevertheless|nonetheless = still
numerous|a multitude of|a plethora of|myriad = many
sufficient = enough
assistance = help
necessitate = need
necessitates = needs
methodology = method
aforementioned = this
prior to = before
subsequent to = after
expeditiously = quickly
remainder of = rest of";

const FILLERS: &str = "\
basically|essentially|actually|literally|really|very|extremely|totally|obviously|definitely|truly
quite frankly|to be honest|as a matter of fact|for all intents and purposes
in order to = to
due to the fact that|owing to the fact that|in light of the fact that = because
in spite of the fact that|despite the fact that = although
at this point in time|at the present time|at this moment in time = now
in the event that = if
for the purpose of = for
with regard to|with regards to|in regard to = about
has the ability to|have the ability to|is able to|are able to = can
each and every = each
first and foremost = first
on a daily basis = daily
in the near future = soon
the vast majority of = most
whether or not = whether";

const JARGON: &str = "\
leverage = use
leverages = uses
leveraged = used
leveraging = using
synergy|synergies = gain
circle back = return
touch base = talk
reach out to = ask
deep dive = close look
low hanging fruit = easy work
going forward|moving forward = from now on
actionable = useful
learnings = lessons
paradigm shift = change
best in class|world class = best
cutting edge|state of the art = new
seamless = smooth
seamlessly = smoothly
holistic = whole
operationalize|operationalise = put to use
ideate = think
value add = benefit
north star = goal
boil the ocean = do too much
mission critical = vital";

/// Each phrase with its kind and its replacement.
pub fn all<'s>() -> impl Iterator<Item = (Kind, &'s str, &'s str)> {
    let lists = [
        (Kind::StockPhrase, STOCK_PHRASES),
        (Kind::LongWord, LONG_WORDS),
        (Kind::Filler, FILLERS),
        (Kind::Jargon, JARGON),
    ];
    lists.into_iter().flat_map(|(kind, list)| {
        list.lines().flat_map(move |line| {
            let (spellings, replacement) = line.split_once(" = ").unwrap_or((line, ""));
            spellings.split('|').map(move |phrase| (kind, phrase, replacement))
        })
    })
}
