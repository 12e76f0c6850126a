//! The command line, and `--help`.

use std::ffi::OsString;

use inferkit::envcfg::Env;
use inferkit_demo::Result;
use inferkit_demo::quoted::Quoted;

use crate::settings::Settings;

pub(crate) const LIVE_COMMAND: &str = r#"cargo run --release -p inferkit-demo --features live -- "a prompt""#;

pub(crate) enum Arguments {
    Help,
    Run { prompt: Option<String> },
}

impl Arguments {
    pub(crate) fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        let (mut prompts, mut options) = (Vec::new(), true);
        for argument in arguments {
            let argument =
                argument.into_string().map_err(|text| format!("{} is not UTF-8", Quoted(&text.to_string_lossy())))?;
            match argument.as_str() {
                "-h" | "--help" if options => return Ok(Self::Help),
                "--" if options => options = false,
                // An argument such as "- milk" has white space in it, and is a prompt.
                option if options && option.starts_with('-') && !option.contains(char::is_whitespace) => {
                    return Err(format!("{} is not an option; --help lists the settings", Quoted(option)).into());
                }
                _ => prompts.push(argument),
            }
        }
        match prompts.as_slice() {
            [_, _, ..] => Err(format!("there are {} prompts; put the whole prompt in quotes", prompts.len()).into()),
            [prompt] if prompt.is_empty() => Err("the prompt is empty; a model needs some text to continue".into()),
            _ => Ok(Self::Run { prompt: prompts.pop() }),
        }
    }
}

pub(crate) fn help() -> String {
    let (_, reading) = Env::default().read(|env| Settings::read(env, true));
    let reference = reading.markdown();
    format!(
        r#"Usage: inferkit-demo [--help] [--] [PROMPT]

Without a prompt, it decodes a recording of a model's logits. With one, it downloads and runs a live model:

    {LIVE_COMMAND}

The prompt is used as it is, with no special tokens and no chat template. The text goes to standard output, and
all else to standard error. Settings are environment variables:

{reference}
A recording can follow only the tokens that were recorded, so it is always greedy and ignores those marked "live".

INFERKIT_SAMPLING takes the JSON of an OpenAI, vLLM or llama-server request, or transformers' generation settings.
A single variable wins over it, and it wins over the model's generation_config.json. transformers' defaults come last.

    INFERKIT_SAMPLING='{{"no_repeat_ngram_size": 3, "do_sample": false}}'

Stops are taken exactly, spaces and quotes included. In one, \n is a line break, \r a carriage return, \t a tab,
\, a comma and \\ a backslash:

    INFERKIT_STOP='\n\n,User:'

Steps count from 0, and step 0 reads the prompt. To have Linux's perf record only steps 3 to 5:

    mkfifo ctl ack
    INFERKIT_PROFILE=3-5 INFERKIT_PERF=ctl,ack perf record -D -1 --control fifo:ctl,ack -- inferkit-demo
"#
    )
}
