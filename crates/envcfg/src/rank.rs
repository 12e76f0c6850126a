//! A process's place in a distributed launch.

use std::fmt;

use crate::clean::clean;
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
    /// Whose variables these came from.
    pub launcher: Launcher,
}

/// A set of variables that gives a rank, named after the launcher that is known for it.
///
/// [`Rank::detect`] tries them in this order, from the innermost: `srun` often starts `torchrun`, whose workers
/// inherit Slurm's variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Launcher {
    /// `RANK`, `WORLD_SIZE` and `LOCAL_RANK`.
    Torchrun,
    /// `OMPI_COMM_WORLD_RANK`, `OMPI_COMM_WORLD_SIZE` and `OMPI_COMM_WORLD_LOCAL_RANK`.
    OpenMpi,
    /// `PMI_RANK`, `PMI_SIZE` and `MPI_LOCALRANKID`.
    ///
    /// `srun --mpi=pmi2` sets the first two as well, and so appears as this launcher with no local rank.
    Mpich,
    /// `DTENSOR_CLIENT_ID` and `DTENSOR_NUM_CLIENTS`. It has no local rank.
    DTensor,
    /// `SLURM_PROCID`, `SLURM_STEP_NUM_TASKS` and `SLURM_LOCALID`.
    ///
    /// Only `srun` sets the step's size. A batch script itself runs once, however many tasks the job has, and is no launch.
    Slurm,
}

/// The variables for the rank, the size and the local rank.
const LAUNCHERS: [(Launcher, &str, &str, Option<&str>); 5] = [
    (Launcher::Torchrun, "RANK", "WORLD_SIZE", Some("LOCAL_RANK")),
    (Launcher::OpenMpi, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", Some("OMPI_COMM_WORLD_LOCAL_RANK")),
    (Launcher::Mpich, "PMI_RANK", "PMI_SIZE", Some("MPI_LOCALRANKID")),
    (Launcher::DTensor, "DTENSOR_CLIENT_ID", "DTENSOR_NUM_CLIENTS", None),
    (Launcher::Slurm, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", Some("SLURM_LOCALID")),
];

impl Rank {
    /// Takes every field from the first [`Launcher`] whose rank and size are both set, or gives `None` if there is none.
    ///
    /// Fields are never mixed, since nested launchers count different things.
    ///
    /// # Errors
    ///
    /// If one of that launcher's variables is not a whole number, or its rank is not below its size.
    pub fn detect(env: &Env) -> Result<Option<Rank>, Error> {
        let is_set = |name: &str| env.value(name).is_some_and(|value| !clean(value).is_empty());
        let Some((launcher, rank_name, size_name, local_name)) =
            LAUNCHERS.into_iter().find(|(_, rank, size, _)| is_set(rank) && is_set(size))
        else {
            return Ok(None);
        };
        let (place, report) = env.read(|env| {
            let (rank, world_size) = (env.var(rank_name).get(), env.var(size_name).get());
            let local_rank = local_name.and_then(|name| env.var(name).get());
            let (rank, world_size) = rank.zip(world_size)?;
            if rank >= world_size {
                env.reject(rank_name, format_args!("{rank} is not below {size_name}={world_size}; ranks count from 0"));
            }
            Some(Rank { rank, world_size, local_rank, launcher })
        });
        report.check().map(|()| place)
    }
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
