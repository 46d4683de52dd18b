//go:build unix

package app

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/history/recording"
)

// stopWhen starts retick, signals it once a file that matches has grown, and returns its exit code and output.
func stopWhen(t *testing.T, pattern string, size int64, signal os.Signal, args string) (int, string) {
	t.Helper()
	var out bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "retick", strings.Fields(args)...)
	cmd.Stdout = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if paths, _ := filepath.Glob(pattern); len(paths) > 0 {
			if info, err := os.Stat(paths[len(paths)-1]); err == nil && info.Size() >= size {
				break
			}
		}
	}
	if err := errors.Join(cmd.Process.Signal(signal), cmd.Wait()); !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("it ended with %v", err)
	}
	return cmd.ProcessState.ExitCode(), out.String()
}

func retickOutput(t *testing.T, args string) string {
	t.Helper()
	out, err := exec.Command("retick", strings.Fields(args)...).Output()
	if err != nil {
		t.Fatalf("retick %s: %v", args, err)
	}
	return string(out)
}

func csvRows(t *testing.T, path string) [][]string {
	t.Helper()
	data, err := os.ReadFile(path)
	rows, parseErr := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || parseErr != nil || !bytes.HasSuffix(data, []byte("\n")) {
		t.Fatalf("%s is not whole: %v", path, errors.Join(err, parseErr))
	}
	return rows[1:]
}

func TestCtrlCLeavesWholeSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	const run = "run swarm --json --set fault_prob=0 --set num_agents=7"
	code, out := stopWhen(t, "a.csv", 2000, os.Interrupt, run+" --steps 1e12 --set output_path=a.csv --metrics m.csv")
	var got struct{ Step int }
	if err := json.Unmarshal([]byte(out), &got); err != nil || code != 1 {
		t.Fatalf("exit code %d, %v: %s", code, err, out)
	}
	if agents, metrics := len(csvRows(t, "a.csv")), len(csvRows(t, "m.csv")); agents != 7*(got.Step+1) || metrics != got.Step+1 {
		t.Errorf("%d rows of agents and %d of metrics at step %d", agents, metrics, got.Step)
	}
	if straight := retickOutput(t, run+" --steps "+strconv.Itoa(got.Step)); straight != out {
		t.Errorf("it printed %s, and a run to that step %s", out, straight)
	}
}

func TestAFullDiskLeavesWholeSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, keys := range []string{"num_agents=7", "num_agents=9000 --set output_format=parquet"} {
		cmd := exec.Command("sh", "-c", "ulimit -f 40; exec retick run swarm --steps 1e9 --set fault_prob=0 --set output_path=a.csv --set "+keys)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "a.csv") {
			t.Errorf("%v: %s", cmd.ProcessState, out)
		}
	}
	if rows := len(csvRows(t, "a.csv")); rows < 70 || rows%7 != 0 {
		t.Errorf("%d rows are left", rows)
	}
	if left, err := os.ReadDir(table.Parts.Target("a.csv")); err != nil || len(left) > 0 {
		t.Errorf("a part that did not fit left %v, %v", left, err)
	}
}

func TestForceSparesTheTablesOfARunThatIsStillRecording(t *testing.T) {
	t.Chdir(t.TempDir())
	const run = "run swarm --record a.retick --metrics m.csv --force --steps 3"
	retickOutput(t, run)
	held, err := recording.Open("a.retick", true, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	if out, _ := exec.Command("retick", strings.Fields(run)...).CombinedOutput(); !strings.Contains(string(out), "another writer") {
		t.Errorf("it printed %s", out)
	}
	if rows := len(csvRows(t, "m.csv")); rows != 4 {
		t.Errorf("%d rows are left", rows)
	}
}

func TestAKilledSweepResumesAndRowsRerun(t *testing.T) {
	t.Chdir(t.TempDir())
	const study = "steps: 300\nreplicates: 30\nnum_agents: 40\nbound: 9\ncontroller: flocking\ncomm_range: 5\ncomm_loss_prob: [0, 0.5]"
	if err := os.WriteFile("s.sweep", []byte(study), 0o666); err != nil {
		t.Fatal(err)
	}
	retickOutput(t, "sweep s.sweep --out whole")
	stopWhen(t, "cut/runs/*", 1500, os.Kill, "sweep s.sweep --out cut --workers 1")
	if out := retickOutput(t, "sweep s.sweep --out cut"); strings.Contains(out, ", 60 of them") || strings.Contains(out, ", 0 of them") {
		t.Errorf("it did not resume in mid-study: %s", out)
	}
	whole, err := os.ReadFile("whole/results.csv")
	if cut, _ := os.ReadFile("cut/results.csv"); err != nil || !bytes.Equal(whole, cut) {
		t.Errorf("the results differ; %v", err)
	}
	for i, row := range csvRows(t, "cut/results.csv") {
		if hash := row[6]; i%13 == 0 && !strings.Contains(retickOutput(t, "rerun cut --json "+row[0]), `"hash":"`+hash+`"`) {
			t.Errorf("run %s does not give %s", row[0], hash)
		}
	}
}

func TestTheExampleFilesRun(t *testing.T) {
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.Symlink(examples, "examples"); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"flock", "orbit", "leviathan-keys"} {
		if out := retickOutput(t, "run swarm --json --steps 5 --config examples/"+name+".cfg"); !strings.Contains(out, `"warnings":[]`) {
			t.Errorf("%s: %s", name, out)
		}
	}
	for _, name := range []string{"latency", "frontier", "debris"} {
		out := retickOutput(t, "sweep examples/studies/"+name+".sweep --json --set steps=[3] --set average_from=0 --set replicates=1 --shard 0/7 --out "+name)
		if !strings.Contains(out, `"failed":0`) {
			t.Errorf("%s: %s", name, out)
		}
	}
}
