//! minijinja, set up to render as transformers' Jinja does.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, Error, ErrorKind, Value};
use regex::Regex;

/// The most that a template may write, and the most instructions that it may run.
pub(crate) const MAX_BYTES: usize = 4 << 20;
const FUEL: u64 = 20_000_000;

pub(crate) fn environment() -> Result<Environment<'static>, Error> {
    let mut jinja = Environment::new();
    jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    jinja.set_fuel(Some(FUEL));
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_filter("tojson", tojson);
    jinja.add_test("iterable", |value: &Value| !value.is_none() && value.try_iter().is_ok());
    jinja.add_function("raise_exception", |why: String| Err::<(), _>(invalid(why)));
    jinja.add_function("strftime_now", |format: &str| {
        jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::now()).map_err(invalid)
    });
    Ok(jinja)
}

/// `{% generation %}` marks the assistant's text for training, and changes no output. minijinja lacks it.
pub(crate) fn without_generation_blocks(source: &str) -> Result<String, regex::Error> {
    Ok(Regex::new(r"(\{%[-+]?\s*(?:end)?)generation\b")?.replace_all(source, "${1}with").into_owned())
}

fn invalid(why: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.to_string())
}

/// The arguments of Python's `json.dumps`.
struct Dumps {
    ensure_ascii: bool,
    indent: Option<usize>,
    separators: Vec<String>,
    sort_keys: bool,
}

fn tojson(value: &Value, options: Kwargs) -> Result<String, Error> {
    let flag = |name: &str| options.get::<Option<bool>>(name).map(Option::unwrap_or_default);
    let (indent, separators): (Option<usize>, Option<Vec<String>>) =
        (options.get("indent")?, options.get("separators")?);
    let separators = separators.unwrap_or_else(|| vec![if indent.is_some() { "," } else { ", " }.into(), ": ".into()]);
    let mut json = String::new();
    Dumps { ensure_ascii: flag("ensure_ascii")?, indent, separators, sort_keys: flag("sort_keys")? }
        .write(value, 0, &mut json)?;
    Ok(json)
}

impl Dumps {
    fn write(&self, value: &Value, depth: usize, json: &mut String) -> Result<(), Error> {
        let ([comma, colon], true) = (&self.separators[..], json.len() <= MAX_BYTES) else {
            return Err(invalid("tojson needs two separators, and may write at most 4 MiB"));
        };
        let (open, close) = match value.kind() {
            ValueKind::Map => ('{', '}'),
            ValueKind::Seq | ValueKind::Iterable => ('[', ']'),
            _ => return self.scalar(value).map(|text| json.push_str(&text)),
        };
        let mut items = Vec::from_iter(value.try_iter()?);
        if self.sort_keys && open == '{' {
            items.sort();
        }
        let line = |depth: usize| self.indent.map(|indent| "\n".to_owned() + &" ".repeat(indent * depth));
        json.push(open);
        for (index, item) in items.iter().enumerate() {
            json.extend((index > 0).then(|| comma.clone()).into_iter().chain(line(depth + 1)));
            if open == '{' {
                json.extend([&self.scalar(&item.to_string().into())?, colon].map(String::as_str));
            }
            self.write(&if open == '{' { value.get_item(item)? } else { item.clone() }, depth + 1, json)?;
        }
        json.extend(line(depth).filter(|_| !items.is_empty()));
        json.push(close);
        Ok(())
    }

    fn scalar(&self, value: &Value) -> Result<String, Error> {
        if value.is_number() && !value.is_integer() {
            // Rust changes to an exponent where Python does, but writes `1e-5` for `1e-05`.
            let float = format!("{:?}", f64::try_from(value.clone())?);
            let parts = float.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)));
            return Ok(parts.map_or(float.clone(), |(digits, power)| format!("{digits}e{power:+03}")));
        }
        let json = serde_json::to_string(value).map_err(invalid)?;
        let escape = |unit: u16| if unit < 0x7f { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
        Ok(if self.ensure_ascii { json.encode_utf16().map(escape).collect() } else { json })
    }
}
