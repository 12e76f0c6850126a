//! Each runtime's variables, as its users set them.

use std::sync::Mutex;

use inferkit::envcfg::{Cached, Env, Report};
use inferkit::iterranges::IterRanges;
use inferkit::presets::{dtensor, mindspore, tensorrt_llm};

const NEW: &str = "TLLM_PROFILE_START_STOP";
const OLD: &str = "TLLM_GPTM_PROFILE_START_STOP";

fn env(pairs: &[(&str, &str)]) -> Env {
    pairs.iter().copied().collect()
}

fn messages(report: &Report) -> Vec<String> {
    report.diagnostics().iter().map(ToString::to_string).collect()
}

/// The iterations below 20 at which captures start, and those at which they stop.
fn starts_and_stops(ranges: &IterRanges) -> (Vec<u64>, Vec<u64>) {
    ((0..20).filter(|&i| ranges.starts_at(i)).collect(), (0..20).filter(|&i| ranges.stops_at(i)).collect())
}

#[test]
fn tensorrt_llm_ranges_give_starts_and_stops() {
    for (text, starts, stops) in [
        ("", vec![], vec![]),
        ("7", vec![7], vec![7]),
        (",2-4,,9,", vec![2, 9], vec![4, 9]),
        ("1-3,4-6", vec![1, 4], vec![3, 6]),
        ("1-10,5-7", vec![1], vec![10]),
        ("\"2-4\"\r", vec![2], vec![4]),
    ] {
        let (ranges, report) = env(&[(NEW, text)]).read(tensorrt_llm::profile_iterations);
        assert_eq!(starts_and_stops(&ranges), (starts, stops), "{text:?}");
        assert_eq!(report.diagnostics(), [], "{text:?}");
    }
}

#[test]
fn tensorrt_llm_reads_the_old_name_only_where_the_new_one_has_no_items() {
    for nothing in [vec![], vec![(NEW, "")], vec![(NEW, ",")], vec![(NEW, " , ;")]] {
        let (ranges, report) = env(&[nothing, vec![(OLD, "1-4")]].concat()).read(tensorrt_llm::profile_iterations);
        assert_eq!(starts_and_stops(&ranges), (vec![1], vec![4]));
        assert_eq!(messages(&report), [format!("{OLD} is an old name for {NEW}; use the new one")]);
        assert!(report.to_string().contains(&format!("{NEW}  {OLD}  1-4\n")), "{report}");
    }
    let (ranges, report) = env(&[(NEW, "8-9"), (OLD, "nonsense")]).read(tensorrt_llm::profile_iterations);
    assert_eq!(starts_and_stops(&ranges), (vec![8], vec![9]));
    assert_eq!(messages(&report), [format!("{OLD} is an old name for {NEW}, and is ignored because {NEW} is set")]);
    assert_eq!(report.check(), Ok(()));
}

#[test]
fn tensorrt_llm_reports_a_bad_item_and_profiles_nothing() {
    for item in ["8-3", "5x", "+5", "x", "000", "1-2-3"] {
        let text = format!("1,{item}");
        let (ranges, report) = env(&[(NEW, &text), (OLD, "1-4")]).read(tensorrt_llm::profile_iterations);
        let error = report.check().unwrap_err().to_string();
        assert!(ranges.is_empty());
        assert!(error.starts_with(&format!("{NEW}={text:?}")) && error.contains(&format!("{item:?}")), "{error}");
    }
}

#[test]
fn mindspore_switches_are_on_off_or_not_given() {
    let env = env(&[("MS_DEV_RUNTIME_CONF", "inline:false,pipeline:false"), ("MS_ALLOC_CONF", "enable_vmm:True;")]);
    let (config, report) = env.read(mindspore::Config::read);
    assert_eq!(config.runtime.value("pipeline"), Ok(Some(false)));
    assert_eq!(config.alloc.value("enable_vmm"), Ok(Some(true)));
    assert_eq!(config.runtime.value::<bool>("enable_vmm"), Ok(None));
    assert_eq!(report.diagnostics(), []);
    assert_eq!(
        report.to_string(),
        "Setting              From         Value\n\
         MS_DEV_RUNTIME_CONF  environment  inline:false,pipeline:false\n\
         MS_ALLOC_CONF        environment  enable_vmm:True"
    );
    assert_eq!(Env::default().read(mindspore::Config::read).0, mindspore::Config::default());
}

#[test]
fn mindspore_switches_take_more_words_and_quotes_than_the_original() {
    let text = r#"'a:1,b:off,c:TRUE,d:"false",e:auto'"#;
    let (config, _) = env(&[("MS_DEV_RUNTIME_CONF", text)]).read(mindspore::Config::read);
    let switches = ["a", "b", "c", "d"].map(|key| config.runtime.value(key).unwrap());
    assert_eq!(switches, [true, false, true, false].map(Some));
    assert_eq!(config.runtime.get("d"), Some("\"false\""));
    assert!(config.runtime.value::<bool>("e").is_err());
}

#[test]
fn mindspore_lists_may_have_spaces_and_semicolons_but_no_comment() {
    let load = |text: &str| env(&[("MS_DEV_RUNTIME_CONF", text)]).load(mindspore::Config::read);
    for text in ["inline: true", "a:1;inline:true"] {
        assert_eq!(load(text).unwrap().0.runtime.get("inline"), Some("true"));
    }
    assert!(load("a:1 # was a:2,inline:true").unwrap_err().to_string().contains("comment"));
}

#[test]
fn mindspore_warns_of_an_item_with_no_colon() {
    let (config, report) = env(&[("MS_ALLOC_CONF", "enable_vmm,a:1")]).read(mindspore::Config::read);
    assert_eq!(config.alloc.to_string(), "a:1");
    assert_eq!(
        messages(&report),
        [r#"MS_ALLOC_CONF="enable_vmm,a:1": item 1, "enable_vmm", is ignored because it is not key:value"#]
    );
}

#[cfg(feature = "strutil")]
#[test]
fn mindspore_sizes_are_binary() {
    use inferkit::strutil::ByteSize;

    let (config, _) = env(&[("MS_ALLOC_CONF", "enable_vmm:True,vmm_align_size:2MB")]).read(mindspore::Config::read);
    assert_eq!(config.alloc.get("vmm_align_size").map(ByteSize::parse_binary), Some(Ok(ByteSize(2 << 20))));
}

#[test]
fn mindspore_forgets_a_removed_key_after_a_reset() {
    static TEXT: Mutex<&str> = Mutex::new("inline:false,pipeline:false");
    static CONFIG: Cached<mindspore::Config> =
        Cached::new(|| env(&[("MS_DEV_RUNTIME_CONF", *TEXT.lock().unwrap())]).read(mindspore::Config::read).0);

    assert_eq!(CONFIG.get().runtime.get("pipeline"), Some("false"));
    *TEXT.lock().unwrap() = "inline:true";
    assert_eq!(CONFIG.get().runtime.get("inline"), Some("false"));
    CONFIG.reset();
    assert_eq!(CONFIG.get().runtime.to_string(), "inline:true");
}

const INTEGERS: [(&str, i32); 4] = [
    ("DTENSOR_CLIENT_ID", 0),
    ("DTENSOR_NUM_CLIENTS", 1),
    ("DTENSOR_LAYOUT_PROPAGATION_MAX_STEPS", 500),
    ("DTENSOR_REDUCE_IN_BFLOAT16_MAX_GROUP_SIZE", 8),
];

const FLAGS: [&str; 5] = [
    "DTENSOR_LOG_ON_ALL_TASKS",
    "DTENSOR_LOG_OP_BY_OP",
    "DTENSOR_ENABLE_MIXED_PRECISION_REDUCE",
    "DTENSOR_DO_NOT_FUSE_REDUCE_SCATTER",
    "DTENSOR_ENABLE_CHECKPOINT_V2",
];

fn integers(c: &dtensor::Config) -> [i32; 4] {
    [c.client_id, c.num_clients, c.layout_propagation_max_steps, c.reduce_in_bfloat16_max_group_size]
}

fn flags(c: &dtensor::Config) -> [bool; 5] {
    [
        c.log_on_all_tasks,
        c.log_op_by_op,
        c.enable_mixed_precision_reduce,
        c.do_not_fuse_reduce_scatter,
        c.enable_checkpoint_v2,
    ]
}

#[test]
fn each_dtensor_integer_sets_its_own_field() {
    for (name, _) in INTEGERS {
        let (config, report) = env(&[(name, " -42 ")]).read(dtensor::Config::read);
        assert_eq!(integers(&config), INTEGERS.map(|(other, default)| if other == name { -42 } else { default }));
        assert_eq!(report.diagnostics(), []);
    }
}

#[test]
fn a_bad_dtensor_integer_gives_its_default_and_a_diagnostic() {
    assert_eq!(integers(&dtensor::Config::default()), INTEGERS.map(|(_, default)| default));
    for (name, _) in INTEGERS {
        for text in ["many", "2147483648", "1.5"] {
            let (config, report) = env(&[(name, text)]).read(dtensor::Config::read);
            assert_eq!(config, dtensor::Config::default());
            assert_eq!(
                messages(&report),
                [format!("{name}={text:?} is not a whole number from -2147483648 to 2147483647")]
            );
        }
    }
}

#[test]
fn each_dtensor_flag_is_on_with_any_value_and_warns_of_a_word_for_off() {
    for name in FLAGS {
        for (text, warnings) in [("1", 0), ("", 0), ("0", 1), ("False", 1)] {
            let (config, report) = env(&[(name, text)]).read(dtensor::Config::read);
            assert_eq!(flags(&config), FLAGS.map(|other| other == name));
            assert_eq!((report.diagnostics().len(), report.check()), (warnings, Ok(())));
        }
    }
}

#[test]
fn presets_join_one_report_and_know_all_their_names() {
    let (_, report) = env(&[(OLD, ","), ("DTENSOR_NUM_CLIENT", "2")]).read(|env| {
        env.warn_unknown("");
        (tensorrt_llm::profile_iterations(env), mindspore::Config::read(env), dtensor::Config::read(env))
    });
    assert_eq!(
        messages(&report),
        ["DTENSOR_NUM_CLIENT is set, but nothing reads it; did you mean DTENSOR_NUM_CLIENTS?"]
    );
    let reference = report.markdown();
    let others = [NEW, OLD, "MS_DEV_RUNTIME_CONF", "MS_ALLOC_CONF"];
    for name in INTEGERS.map(|(name, _)| name).iter().chain(&FLAGS).chain(&others) {
        assert!(reference.contains(&format!("`{name}`")), "{name} is missing from\n{reference}");
    }
}

#[test]
fn configs_can_be_shared_and_compared() {
    fn pinned<T: Send + Sync + Clone + Eq + Default + std::fmt::Debug + 'static>() {}
    pinned::<mindspore::Config>();
    pinned::<dtensor::Config>();
}
