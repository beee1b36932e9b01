#!/usr/bin/env bash
# Run the workflow on a real one-node Slurm, kill a job, and check that the retry gives one process's result.
# For a throwaway machine, as root, with Debian's slurm-wlm and munge, and Cabins installed with its slurm extra.
set -euo pipefail
configuration=/etc/slurm/slurm.conf # jobs look for it nowhere else
if [[ -e $configuration ]]; then
    echo "$configuration exists. This script is for a machine that has no Slurm set up." >&2
    exit 2
fi
work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait "${daemons[@]}" || true; rm -rf "$configuration" "$work"' EXIT
chmod 755 "$work"
mkdir "$work/state" "$work/spool" "$work/munge" "$work/run"

cat >$configuration <<CONFIGURATION
ClusterName=cabins
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge/socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
CONFIGURATION
mungekey --create --keyfile "$work/munge/key"
munged --foreground --force --key-file "$work/munge/key" --socket "$work/munge/socket" \
    --pid-file "$work/munge/pid" --seed-file "$work/munge/seed" &>"$work/munged.log" &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
    $daemon -D &>"$work/$daemon.log" &
    daemons+=($!)
done
timeout 60 bash -c 'until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 1; done'

cd "$work/run"
python - <<'PYTHON' >proteome.fasta
import random
random.seed(0)
for number in range(3000):
    print(f">p{number}", "".join(random.choices("ACDEFGHIKLMNPQRSTVWY", k=random.randint(50, 600))), sep="\n")
PYTHON
cat >mine.yaml <<'YAML'
tasks: [asa]
train: false
folds: 2
tune: {search: grid, C: [1], gamma: [0.03, 0.06], jobs: 2}
predict: {inputs: [proteome.fasta], models: [sequence], shards: 2}
YAML

# Without accounting there is no sacct.
cabins run --configfile mine.yaml --workflow-profile workflow/profiles/slurm --max-threads 1 --slurm-no-account \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 3 --seconds-between-status-checks 3 &>run.log &
workflow=$!
journal=results/predictions/steps/0.unfinished
until [[ -e $journal-wal && $(stat -c %s $journal-wal) -gt 1000000 ]]; do
    kill -0 $workflow || { cat run.log; exit 1; }
    sleep 0.2
done
sleep 1.5
job=$(grep -oP 'SLURM jobid \K\d+(?=.*rule_predict/0/)' run.log)
scancel --signal KILL --full "$job"
wait $workflow || { cat run.log; exit 1; }

test "$(grep -c 'SLURM jobid.*rule_predict/0/' run.log)" = 2
grep Resuming results/logs/predict_0.log
cabins predict proteome.fasta --model sequence -o alone
cabins tune --dataset example --task asa --costs 1 --gammas 0.03,0.06 --folds 2 -o tuned
cmp alone/residues.tsv results/predictions/residues.tsv
cmp alone/proteins.tsv results/predictions/proteins.tsv
cmp tuned/search.tsv results/example/default/asa/tuned/search.tsv
test -s results/report.html
echo "$(grep -c 'SLURM jobid' run.log) jobs ran. Job $job was killed and retried, and the results equal one process's."
