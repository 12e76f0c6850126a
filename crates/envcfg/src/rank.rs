//! A process's place in a distributed launch.

use std::ffi::OsStr;
use std::fmt;

use crate::text::clean::clean;
use crate::{Env, Error};

/// This process's place among those that a launcher started.
///
/// ```
/// use inferkit_envcfg::{Env, Launcher, Rank};
///
/// let env = Env::from_iter([("RANK", "5"), ("WORLD_SIZE", "8"), ("LOCAL_RANK", "1")]);
/// let place = Rank::detect(&env)?.expect("torchrun's variables are set");
/// assert_eq!((place.rank, place.world_size, place.local_rank), (5, 8, Some(1)));
/// assert_eq!(place.launcher, Launcher::Torchrun);
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rank {
    /// This process's number, from 0 and below `world_size`.
    pub rank: u32,
    /// How many processes were started.
    pub world_size: u32,
    /// This process's number on its own machine, where the launcher gives one. It usually picks the GPU.
    pub local_rank: Option<u32>,
    /// The launcher whose variables gave these numbers.
    pub launcher: Launcher,
}

/// A set of variables that gives a rank, named after the launcher that is known for it.
///
/// [`Rank::detect`] tries them in this order, which puts inner launchers first: `srun` often starts `torchrun`, whose
/// workers inherit Slurm's variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Launcher {
    /// `RANK`, `WORLD_SIZE` and `LOCAL_RANK`.
    ///
    /// Without `LOCAL_RANK`, which torchrun always sets, the other two may be inherited from a Kubernetes pod. They are
    /// then skipped if Open MPI or MPICH started the process.
    Torchrun,
    /// `OMPI_COMM_WORLD_RANK`, `OMPI_COMM_WORLD_SIZE` and `OMPI_COMM_WORLD_LOCAL_RANK`.
    OpenMpi,
    /// `PMI_RANK` and `PMI_SIZE`, and for the local rank the first that is set of `MPI_LOCALRANKID`, `PMI_LOCAL_RANK`
    /// and `PALS_LOCAL_RANKID`.
    ///
    /// Where these only repeat Slurm's own numbers, as under `srun --mpi=pmi2`, the launcher is [`Slurm`](Self::Slurm).
    /// MPICH's `mpiexec` inside a Slurm job sets `MPI_LOCALRANKID`, and counts as this.
    ///
    /// `mpiexec -pmi-port` sets `PMI_PORT` and `PMI_ID`, and no variable for the size. That is an error, unless a
    /// launcher inside it gives the rank.
    Mpich,
    /// `DTENSOR_CLIENT_ID` and `DTENSOR_NUM_CLIENTS`. It has no local rank.
    DTensor,
    /// `SLURM_PROCID`, `SLURM_STEP_NUM_TASKS` and `SLURM_LOCALID`.
    ///
    /// Only `srun` sets the step's size, so a batch script itself, which runs once however many tasks the job has, is
    /// not detected.
    Slurm,
}

/// A launcher, and its variables for the rank, the size and the local rank, which may have several names.
type Variables = (Launcher, &'static str, &'static str, &'static [&'static str]);

const MPICH_LOCAL: &[&str] = &["MPI_LOCALRANKID", "PMI_LOCAL_RANK", "PALS_LOCAL_RANKID"];

const PMI_PORT: &str = "PMI_PORT and PMI_ID are set, as by mpiexec -pmi-port, which gives no world size; \
    launch without -pmi-port, or set RANK, WORLD_SIZE and LOCAL_RANK";

const LAUNCHERS: [Variables; 5] = [
    (Launcher::Torchrun, "RANK", "WORLD_SIZE", &["LOCAL_RANK"]),
    (Launcher::OpenMpi, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", &["OMPI_COMM_WORLD_LOCAL_RANK"]),
    (Launcher::Mpich, "PMI_RANK", "PMI_SIZE", MPICH_LOCAL),
    (Launcher::DTensor, "DTENSOR_CLIENT_ID", "DTENSOR_NUM_CLIENTS", &[]),
    (Launcher::Slurm, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", &["SLURM_LOCALID"]),
];

impl Rank {
    /// Takes every field from the first [`Launcher`] whose rank and size are both set, or gives `None` if there is
    /// none. [`Launcher::Torchrun`] and [`Launcher::Mpich`] describe the exceptions.
    ///
    /// It never mixes two launchers' fields, since under `srun torchrun` one counts tasks and the other workers.
    ///
    /// # Errors
    ///
    /// If one of that launcher's variables is not a whole number, or its rank is not below its size. Also under
    /// `mpiexec -pmi-port`, where an outer launcher's numbers would not be this process's.
    pub fn detect(env: &Env) -> Result<Option<Rank>, Error> {
        let Some((launcher, rank_name, size_name, local_names)) = innermost(env)? else {
            return Ok(None);
        };
        let local_name = local_names.iter().find(|name| value(env, name).is_some());
        let (place, _) = env.load(|env| {
            let (rank, world_size) = (env.var(rank_name).get(), env.var(size_name).get());
            let local_rank = local_name.and_then(|name| env.var(name).get());
            let (rank, world_size) = rank.zip(world_size)?;
            if rank >= world_size {
                env.reject(rank_name, format_args!("{rank} is not below {size_name}={world_size}; ranks count from 0"));
            }
            Some(Rank { rank, world_size, local_rank, launcher })
        })?;
        Ok(place)
    }
}

/// The launcher that started this process, among those whose variables it has.
fn innermost(env: &Env) -> Result<Option<Variables>, Error> {
    let value = |name: &str| value(env, name);
    let mut launchers = LAUNCHERS.to_vec();
    launchers.retain(|(_, rank, size, _)| value(rank).is_some() && value(size).is_some());

    let by_port = value("PMI_PORT").is_some() && value("PMI_ID").is_some();
    let local = MPICH_LOCAL.iter().find_map(|name| value(name));
    let has_own_local = value("MPI_LOCALRANKID").is_some() || (local.is_some() && local != value("SLURM_LOCALID"));
    // With a port, `mpiexec` sets a local rank, but leaves `PMI_RANK` and `PMI_SIZE` as `srun` set them.
    let pmi_is_slurms = (by_port || !has_own_local)
        && value("PMI_RANK") == value("SLURM_PROCID")
        && value("PMI_SIZE") == value("SLURM_STEP_NUM_TASKS");
    if pmi_is_slurms {
        launchers.retain(|&(launcher, ..)| launcher != Launcher::Mpich);
    }
    let under_mpi = launchers.iter().any(|(launcher, ..)| matches!(launcher, Launcher::OpenMpi | Launcher::Mpich));
    if (under_mpi || by_port) && value("LOCAL_RANK").is_none() {
        launchers.retain(|&(launcher, ..)| launcher != Launcher::Torchrun);
    }
    match launchers.first() {
        None | Some((Launcher::DTensor | Launcher::Slurm, ..)) if by_port => Err(Error::new(vec![PMI_PORT.to_owned()])),
        first => Ok(first.copied()),
    }
}

fn value<'a>(env: &'a Env, name: &str) -> Option<&'a OsStr> {
    env.value(name).map(clean).filter(|value| !value.is_empty())
}

impl fmt::Display for Launcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Torchrun => "torchrun",
            Self::OpenMpi => "Open MPI",
            Self::Mpich => "MPICH",
            Self::DTensor => "DTensor",
            Self::Slurm => "Slurm",
        })
    }
}
