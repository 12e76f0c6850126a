//! Each launcher's variables.

use inferkit_envcfg::{Env, Launcher, Rank};

type Place = (Launcher, u32, u32, Option<u32>);

/// `variables` is written as for a shell: `A=1 B=2`.
fn detect(variables: &str) -> Result<Option<Place>, String> {
    let env: Env = variables.split(' ').filter_map(|pair| pair.split_once('=')).collect();
    let rank = Rank::detect(&env).map_err(|error| error.to_string())?;
    Ok(rank.map(|it| (it.launcher, it.rank, it.world_size, it.local_rank)))
}

const LAUNCHES: [(&str, Place); 5] = [
    ("RANK=9 WORLD_SIZE=16 LOCAL_RANK=1", (Launcher::Torchrun, 9, 16, Some(1))),
    ("OMPI_COMM_WORLD_RANK=7 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=3", (Launcher::OpenMpi, 7, 8, Some(3))),
    ("PMI_RANK=5 PMI_SIZE=6 MPI_LOCALRANKID=2", (Launcher::Mpich, 5, 6, Some(2))),
    ("DTENSOR_CLIENT_ID=2 DTENSOR_NUM_CLIENTS=3", (Launcher::DTensor, 2, 3, None)),
    ("SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=0 SLURM_NTASKS=64", (Launcher::Slurm, 1, 2, Some(0))),
];

#[test]
fn each_launcher_wins_over_those_that_may_have_started_it() {
    for (index, (variables, place)) in LAUNCHES.into_iter().enumerate() {
        assert_eq!(detect(variables), Ok(Some(place)));
        assert_eq!(detect(&LAUNCHES.map(|(variables, _)| variables)[index..].join(" ")), Ok(Some(place)));
    }
}

#[test]
fn fields_are_never_mixed() {
    let place = detect("RANK=5 WORLD_SIZE=8 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=0");
    assert_eq!(place, Ok(Some((Launcher::Torchrun, 5, 8, None))));
    assert_eq!(detect("RANK=1 PMI_SIZE=2"), Ok(None));
}

#[test]
fn half_of_a_launchers_variables_are_passed_over_even_if_invalid() {
    for half in ["RANK=captain", "WORLD_SIZE=4 LOCAL_RANK=-1", "RANK= WORLD_SIZE=4"] {
        assert_eq!(detect(half), Ok(None));
        assert_eq!(detect(&format!("{half} {}", LAUNCHES[4].0)), Ok(Some(LAUNCHES[4].1)));
    }
}

#[test]
fn a_slurm_batch_script_is_no_launch() {
    assert_eq!(detect("SLURM_JOB_ID=7 SLURM_NTASKS=8 SLURM_PROCID=0 SLURM_LOCALID=0"), Ok(None));
}

#[test]
fn a_rank_must_be_below_the_size() {
    assert_eq!(detect("RANK=8 WORLD_SIZE=8").unwrap_err(), "RANK: 8 is not below WORLD_SIZE=8; ranks count from 0");
    assert!(detect("PMI_RANK=0 PMI_SIZE=0").is_err());
    assert_eq!(detect("RANK='0' WORLD_SIZE=1\r"), Ok(Some((Launcher::Torchrun, 0, 1, None))));
}

#[test]
fn a_bad_value_is_an_error_and_not_a_reason_to_try_the_next_launcher() {
    let error = detect(&format!("RANK=-1 WORLD_SIZE=$N LOCAL_RANK=x {}", LAUNCHES[4].0)).unwrap_err();
    assert!(
        ["RANK=\"-1\"", "WORLD_SIZE=\"$N\"", "LOCAL_RANK=\"x\""].iter().all(|part| error.contains(part)),
        "{error}"
    );
}

#[test]
fn a_launcher_prints_as_its_makers_spell_it() {
    assert_eq!(LAUNCHES.map(|(_, place)| place.0.to_string()), ["torchrun", "Open MPI", "MPICH", "DTensor", "Slurm"]);
}

#[test]
fn a_pods_rank_with_no_local_rank_yields_to_an_mpi_launcher() {
    for pod in ["RANK=0 WORLD_SIZE=1", "RANK=0 WORLD_SIZE=1 LOCAL_RANK=", "RANK=$(INDEX) WORLD_SIZE=1"] {
        for (mpi, place) in &LAUNCHES[1..3] {
            assert_eq!(detect(&format!("{pod} {mpi}")), Ok(Some(*place)));
            assert_eq!(detect(&format!("{pod} {mpi} {}", LAUNCHES[4].0)), Ok(Some(*place)));
        }
    }
}

#[test]
fn pmi_variables_are_slurms_only_where_srun_set_them() {
    let srun = "SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 SLURM_LOCALID=1";
    for (pmi, place) in [
        ("PMI_RANK=5 PMI_SIZE=8", (Launcher::Slurm, 5, 8, Some(1))),
        // MPICH's mpiexec, with one process on each node, and with four.
        ("PMI_RANK=5 PMI_SIZE=8 MPI_LOCALRANKID=0", (Launcher::Mpich, 5, 8, Some(0))),
        ("PMI_RANK=22 PMI_SIZE=32 MPI_LOCALRANKID=2", (Launcher::Mpich, 22, 32, Some(2))),
        // Another PMI launcher inside the job.
        ("PMI_RANK=5 PMI_SIZE=32", (Launcher::Mpich, 5, 32, None)),
        // A script that srun started, and that exports its own.
        ("PMI_RANK=5 PMI_SIZE=8 RANK=2 WORLD_SIZE=4", (Launcher::Torchrun, 2, 4, None)),
    ] {
        assert_eq!(detect(&format!("{srun} {pmi}")), Ok(Some(place)), "{pmi}");
    }
    assert_eq!(detect("PMI_RANK=5 PMI_SIZE=8"), Ok(Some((Launcher::Mpich, 5, 8, None))));
}

#[test]
fn a_pmi_port_is_an_error_unless_a_launcher_inside_gives_the_rank() {
    let hydra = "PMI_ID=3 PMI_PORT=node:46805 MPI_LOCALRANKID=3";
    let srun = "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 SLURM_LOCALID=0";
    for outer in ["", srun, &format!("{srun} PMI_RANK=0 PMI_SIZE=1"), "RANK=0 WORLD_SIZE=1", LAUNCHES[3].0] {
        assert!(detect(&format!("{outer} {hydra}")).unwrap_err().starts_with("PMI_PORT"), "{outer}");
    }
    for (inner, place) in &LAUNCHES[..3] {
        assert_eq!(detect(&format!("{srun} {hydra} {inner}")), Ok(Some(*place)));
    }
    for half in ["PMI_PORT=node:46805", "PMI_ID=3", "PMI_ID=3 PMI_PORT="] {
        assert_eq!(detect(&format!("{srun} {half}")), Ok(Some((Launcher::Slurm, 0, 1, Some(0)))));
    }
}

#[test]
fn mpichs_local_rank_has_three_names() {
    for (more, launcher, local) in [
        ("PMI_LOCAL_RANK=1", Launcher::Mpich, 1),
        ("MPI_LOCALRANKID= PALS_LOCAL_RANKID=2", Launcher::Mpich, 2),
        ("MPI_LOCALRANKID=0 PMI_LOCAL_RANK=1 PALS_LOCAL_RANKID=x", Launcher::Mpich, 0),
        ("SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 SLURM_LOCALID=1 PMI_LOCAL_RANK=1", Launcher::Slurm, 1),
        ("SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 SLURM_LOCALID=0 PALS_LOCAL_RANKID=2", Launcher::Mpich, 2),
    ] {
        assert_eq!(detect(&format!("PMI_RANK=5 PMI_SIZE=8 {more}")), Ok(Some((launcher, 5, 8, Some(local)))), "{more}");
    }
    assert!(detect("PMI_RANK=5 PMI_SIZE=8 PALS_LOCAL_RANKID=x").unwrap_err().starts_with("PALS_LOCAL_RANKID"));
}
