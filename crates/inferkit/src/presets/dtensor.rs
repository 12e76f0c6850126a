//! The settings of TensorFlow's DTensor.

use crate::envcfg::{Env, Reader};

/// The `DTENSOR_…` variables. Each is its field's name in capitals after that prefix.
///
/// The flags are presence flags, as in DTensor: any value turns one on, even `0` or an empty one.
///
/// Later versions of TensorFlow drop `DTENSOR_ENABLE_CHECKPOINT_V2`, take a list of operations in
/// `DTENSOR_LOG_OP_BY_OP`, and add variables that this does not read.
///
/// ```
/// use inferkit::envcfg::Env;
/// use inferkit::presets::dtensor;
///
/// let env = Env::from_iter([("DTENSOR_NUM_CLIENTS", "4"), ("DTENSOR_LOG_OP_BY_OP", "0")]);
/// let (config, report) = env.read(dtensor::Config::read);
/// assert_eq!((config.client_id, config.num_clients, config.log_op_by_op), (0, 4, true));
/// assert_eq!(
///     report.diagnostics()[0].to_string(),
///     r#"DTENSOR_LOG_OP_BY_OP="0" is on, as it is with any value; unset it to turn it off"#
/// );
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// This client's number. The default is 0.
    pub client_id: i32,
    /// How many clients there are. The default is 1.
    pub num_clients: i32,
    /// The most steps that layout propagation may take. The default is 500.
    pub layout_propagation_max_steps: i32,
    /// The largest group that is reduced in bfloat16 when mixed precision is on. The default is 8.
    pub reduce_in_bfloat16_max_group_size: i32,
    /// Whether every task logs, and not only the first.
    pub log_on_all_tasks: bool,
    /// Whether operations that run one by one are logged too.
    pub log_op_by_op: bool,
    /// Whether large bfloat16 reductions are done in higher precision.
    pub enable_mixed_precision_reduce: bool,
    /// Whether an all-reduce is kept from being fused with the scatter after it.
    pub do_not_fuse_reduce_scatter: bool,
    /// Whether the second checkpoint format is used.
    pub enable_checkpoint_v2: bool,
}

impl Config {
    /// Reads all nine variables.
    ///
    /// An integer that does not parse keeps its default, and is an error in the report. DTensor logs that and runs on:
    /// to do the same, use [`Env::read`] in place of [`Env::load`], and print the report.
    pub fn read(env: &mut Reader<'_>) -> Self {
        Self {
            client_id: env.var("DTENSOR_CLIENT_ID").doc("This client's number, from 0").or(0),
            num_clients: env.var("DTENSOR_NUM_CLIENTS").doc("How many clients there are").or(1),
            layout_propagation_max_steps: env
                .var("DTENSOR_LAYOUT_PROPAGATION_MAX_STEPS")
                .doc("Most steps of layout propagation")
                .or(500),
            reduce_in_bfloat16_max_group_size: env
                .var("DTENSOR_REDUCE_IN_BFLOAT16_MAX_GROUP_SIZE")
                .doc("Largest group that is reduced in bfloat16 when mixed precision is on")
                .or(8),
            log_on_all_tasks: env.var("DTENSOR_LOG_ON_ALL_TASKS").doc("Log on every task").is_set(),
            log_op_by_op: env.var("DTENSOR_LOG_OP_BY_OP").doc("Log operations that run one by one").is_set(),
            enable_mixed_precision_reduce: env
                .var("DTENSOR_ENABLE_MIXED_PRECISION_REDUCE")
                .doc("Do large bfloat16 reductions in higher precision")
                .is_set(),
            do_not_fuse_reduce_scatter: env
                .var("DTENSOR_DO_NOT_FUSE_REDUCE_SCATTER")
                .doc("Do not fuse an all-reduce with the scatter after it")
                .is_set(),
            enable_checkpoint_v2: env
                .var("DTENSOR_ENABLE_CHECKPOINT_V2")
                .doc("Use the second checkpoint format")
                .is_set(),
        }
    }
}

impl Default for Config {
    /// The settings where no variable is set.
    fn default() -> Self {
        Env::default().read(Self::read).0
    }
}
