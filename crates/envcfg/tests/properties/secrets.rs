//! Whatever a program reads, and whatever it repeats of what it read, no secret reaches the report.
//!
//! The bytes choose the environment and the program. Each variable, and each variable's default, holds its own marker.

use std::path::PathBuf;

use inferkit_envcfg::{Env, Options, Reader, Var};

const NAMES: [&str; 8] = ["APP_A", "APP_B", "APP_C", "APP_D", "APP_E_PORT", "APP_F", "APP_G", "APP_H"];
const VALUE_MARKERS: [&str; 8] =
    ["73915528", "hunter2", "swordfish", "zé\"ph\\yr", "Qx81mVb27LkP04sWn55tYc", "x7{Qp}9z", "q8[Zw]3k", "v9;Kp;2m"];
const DEFAULT_MARKERS: [&str; 8] =
    ["64082217", "kumquat", "jabber9", "vortex5", "Wj36hRd90GfN72uZa18eBo", "{f4}Rt6", "b5]Yu[1", "g3;Lo8;"];

/// Ways to write a value around its marker, `@`.
const SHAPES: [&str; 13] = [
    "@",
    " '@'\r",
    "1, \"@\", 2",
    "k:@",
    "k:[1,@]",
    "k:[k:[k:'@'];n=@]",
    "k:k:k:@",
    "k=@,@",
    "k:[@",
    "tcp://me:@",
    "@ # note",
    "{\"k\": \"@\"}",
    "k:[@],k:1",
];

/// The choices that are left. Once they run out, every choice is the first.
struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.0.next().map_or(0, |&byte| usize::from(byte) % count)
    }

    fn shaped(&mut self, marker: &str) -> String {
        SHAPES[self.below(SHAPES.len())].replace('@', marker)
    }
}

#[derive(Default)]
struct Program {
    /// Each text that the program has got from a read.
    held: Vec<String>,
    /// The `Debug` of each list, printed as soon as the program had it.
    printed: String,
    secret: [bool; NAMES.len()],
    has_default: [bool; NAMES.len()],
    aliases: Vec<(usize, usize)>,
}

pub(crate) fn check(data: &[u8]) {
    let mut choices = Choices(data[..data.len().min(200)].iter());
    let values = VALUE_MARKERS.map(|marker| (choices.below(5) > 0).then(|| choices.shaped(marker)));
    let env: Env = NAMES.iter().zip(&values).filter_map(|(name, value)| Some((name, value.as_ref()?))).collect();

    let mut program = Program::default();
    let ((), report) = env.read(|env| {
        env.warn_unknown("APP_");
        while choices.0.len() > 0 {
            program.step(env, &mut choices);
        }
        env.warn("CONTROL", "nothing here is hidden");
    });
    let messages: Vec<_> = report.diagnostics().iter().map(ToString::to_string).collect();
    assert!(messages.iter().any(|message| message == "CONTROL: nothing here is hidden"), "{messages:?}");
    let check = report.check();
    let output = format!("{report}\n{report:?}\n{}\n{messages:?}\n{check:?}\n{}", report.markdown(), program.printed);

    for _ in NAMES {
        for &(a, b) in &program.aliases {
            let either = program.secret[a] || program.secret[b];
            (program.secret[a], program.secret[b]) = (either, either);
        }
    }
    for index in (0..NAMES.len()).filter(|&index| program.secret[index]) {
        let default = program.has_default[index].then_some(DEFAULT_MARKERS[index]);
        for marker in values[index].as_ref().map(|_| VALUE_MARKERS[index]).into_iter().chain(default) {
            // Its start, which a cut message would leave, and which escaping does not change.
            let start: String = marker.chars().take_while(|&c| c != '"').take(4).collect();
            assert!(!output.contains(&start), "{marker} of {values:?} is in\n{output}");
        }
    }
}

impl Program {
    fn step(&mut self, env: &mut Reader<'_>, choices: &mut Choices<'_>) {
        let (index, said) = (choices.below(NAMES.len()), self.say(choices));
        match choices.below(6) {
            0 => env.warn(NAMES[index], said),
            1 => env.reject(NAMES[index], said),
            _ => {
                let mut var = env.var(NAMES[index]).doc(&said);
                if choices.below(4) == 0 {
                    self.secret[index] = true;
                    var = var.secret();
                }
                if choices.below(5) == 0 {
                    let old = choices.below(NAMES.len());
                    self.aliases.push((index, old));
                    var = var.legacy(NAMES[old]);
                }
                let var = if choices.below(5) == 0 { var.verbatim() } else { var };
                self.read(var, index, said, choices);
            }
        }
    }

    /// Something that the program holds, placed at the start of a text or around where texts are cut.
    fn say(&self, choices: &mut Choices<'_>) -> String {
        let held = self.held.get(choices.below(self.held.len().max(1))).map_or("", String::as_str);
        let padding = "-".repeat([0, 0, 55, 245, 392][choices.below(5)]);
        if choices.below(3) == 0 { format!("{padding}{held:?}") } else { format!("{padding}see{held}now") }
    }

    fn read(&mut self, var: Var<'_>, index: usize, said: String, choices: &mut Choices<'_>) {
        match choices.below(12) {
            0 => self.held.extend(var.get::<String>()),
            1 => self.held.extend(var.require::<Vec<String>>()),
            2 => self.held.extend(var.get::<PathBuf>().map(|path| path.display().to_string())),
            3 => self.held.extend(var.get::<u32>().map(|number| number.to_string())),
            4 => self.held.extend(var.require::<Vec<f64>>().iter().map(f64::to_string)),
            5 => self.explore(var.require()),
            6 => self.explore(var.parse_required(str::parse).unwrap_or_default()),
            7 => var.require::<Vec<Options>>().into_iter().for_each(|options| self.explore(options)),
            8 => _ = var.parse(|text| Err::<(), _>(format!("{said} {text:?}"))),
            9 => _ = var.or(said),
            10 => _ = var.is_set(),
            _ => {
                self.has_default[index] = true;
                let default = format!("k:[{}]", choices.shaped(DEFAULT_MARKERS[index]));
                self.explore(var.or(Options::parse(&format!("{default},d:{}", DEFAULT_MARKERS[index]))));
            }
        }
    }

    /// Takes all that the accessors give, at every depth.
    fn explore(&mut self, options: Options) {
        self.printed += &format!("{options:?} {:?}", options.iter());
        self.held.push(options.to_string());
        self.held.extend_from_slice(options.ignored());
        for (key, value) in &options {
            self.held.extend([key, value].map(str::to_owned));
            self.held.extend(options.value::<Vec<String>>(key).ok().flatten().unwrap_or_default());
            self.held.extend(options.value::<u8>(key).err().map(|error| error.to_string()));
            if let Some(nested) = options.value(key).unwrap() {
                self.explore(nested);
            }
        }
    }
}
