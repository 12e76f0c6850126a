//! What holds for an option list, whatever its text is.

use inferkit_envcfg::{Env, Options};

pub(crate) fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let options = Options::parse(&text);

    let shown = options.to_string();
    let again = Options::parse(&shown);
    assert_eq!((&again, again.to_string(), again.ignored()), (&options, shown.clone(), &[][..]), "{text:?}");
    assert!(shown.len() + options.ignored().iter().map(String::len).sum::<usize>() <= text.len());

    // Every item is either kept or reported. The model is quadratic, so it judges short texts.
    if text.len() <= 512 {
        let (kept, ignored): (Vec<_>, Vec<_>) = items(&text).into_iter().partition(|item| pair(item).is_some());
        assert_eq!(options.ignored(), ignored, "{text:?}");
        let pairs: Vec<_> = kept.iter().filter_map(|item| pair(item)).collect();
        for (key, _) in &pairs {
            let last = pairs.iter().rev().find(|(other, _)| other == key).map(|(_, value)| *value);
            assert_eq!(options.get(key), last, "{text:?}");
            assert!(options.value::<Options>(key).is_ok());
            assert!(options.value::<Vec<String>>(key).is_ok() || text.contains(['"', '\'']), "{text:?}");
        }
        let firsts = pairs.iter().enumerate().filter(|&(at, (key, _))| pairs[..at].iter().all(|(it, _)| it != key));
        assert!(options.iter().eq(firsts.map(|(_, (key, _))| (*key, options.get(key).unwrap()))), "{text:?}");
        assert_eq!(shown.is_empty(), pairs.is_empty());
    }

    let (read, report) = Env::from_iter([("X", &*text)]).read(|env| env.var("X").verbatim().get::<Options>());
    assert_eq!((read.as_ref(), report.check()), (Some(&options), Ok(())));
    assert_eq!(report.diagnostics().len(), options.ignored().len().min(101));
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Where the `[` at `open` is closed.
fn close(text: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..text.len()).find(|&at| {
        depth += i32::from(text.as_bytes()[at] == b'[') - i32::from(text.as_bytes()[at] == b']');
        depth == 0
    })
}

fn items(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut at) = (Vec::new(), 0, 0);
    while at <= text.len() {
        match text.as_bytes().get(at) {
            Some(b'[') => at = close(text, at).unwrap_or(at),
            Some(b',' | b';') | None => {
                items.push(trim(&text[start..at]));
                start = at + 1;
            }
            Some(_) => {}
        }
        at += 1;
    }
    items.retain(|item| !item.is_empty());
    items
}

fn pair(item: &str) -> Option<(&str, &str)> {
    let (key, value) = item.split_once(':')?;
    let closed = item.match_indices('[').all(|(open, _)| close(item, open).is_some());
    (closed && !key.is_empty() && !key.contains('=')).then(|| (trim(key), trim(value)))
}
