//go:build unix

package timeline_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/timeline"
)

// inChild reruns the test in a process of its own, which finds the path in the environment.
func inChild(t *testing.T) (cmd *exec.Cmd, path string) {
	if path = os.Getenv("RETICK_TEST_RECORDING"); path != "" {
		return nil, path
	}
	path = filepath.Join(t.TempDir(), "run.retick")
	cmd = exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(cmd.Environ(), "RETICK_TEST_RECORDING="+path)
	return cmd, path
}

// resumes returns the step at which the file ends, after checking that it goes on as an unbroken run.
func resumes(t *testing.T, path string) int64 {
	tl := get(timeline.OpenAppend(path, models, timeline.Options{}))(t)
	end := tl.Branch().End
	fails(t, errors.New(tl.Warnings()[0]), fmt.Sprint("step ", end))
	ok(t, tl.Seek(t.Context(), end+300, nil))
	equal(t, tl.Hash(), ranTo(t, end+300, timeline.Options{NoHistory: true}).Hash())
	ok(t, tl.Verify(t.Context(), nil))
	ok(t, tl.Close())
	return end
}

func TestEveryFlushedStepSurvivesAKill(t *testing.T) {
	child, path := inChild(t)
	if child == nil {
		tl := ranTo(t, 0, timeline.Options{})
		ok(t, tl.Record(path, false))
		for tl.Step() == nil && tl.Flush() == nil {
			fmt.Println(tl.Current())
		}
		t.Fatal("the writer stopped")
	}
	said := bufio.NewScanner(get(child.StdoutPipe())(t))
	ok(t, child.Start())
	var acknowledged int64
	for said.Scan() {
		if acknowledged = get(strconv.ParseInt(said.Text(), 10, 64))(t); acknowledged == 1000 {
			_, err := timeline.OpenAppend(path, models, timeline.Options{})
			fails(t, err, "another writer has this recording open")
			fails(t, ranTo(t, 0, timeline.Options{}).Record(path, true), "another writer")
			ok(t, child.Process.Kill())
		}
	}
	fails(t, child.Wait(), "killed")
	if end := resumes(t, path); end < acknowledged {
		t.Errorf("the file ends at step %d, but step %d was flushed", end, acknowledged)
	}
}

// The limit on a file's size fails a write part of the way through, as a full disk does.
func TestAFullDiskStopsTheRunAndLosesNoWholeChunk(t *testing.T) {
	const room = 20_000
	child, path := inChild(t)
	if child == nil {
		ok(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: room}))
		tl := ranTo(t, 0, timeline.Options{})
		ok(t, tl.Record(path, false))
		equal(t, errors.Is(tl.Seek(t.Context(), 1e6, nil), syscall.EFBIG), true)
		ok(t, tl.Seek(t.Context(), tl.Current()-1, nil)) // The history is still whole in memory.
		ok(t, get(timeline.Load(bytesOf(t, tl), models, timeline.Options{}))(t).Verify(t.Context(), nil))
		fails(t, tl.Close(), "the recording stops at its last whole chunk")
		return
	}
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	equal(t, get(os.Stat(path))(t).Size(), room)
	equal(t, resumes(t, path) >= 1024, true)
}

func TestStepsReachTheFileWithoutAFlush(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "slow.retick")
	tl := ranTo(t, 0, timeline.Options{})
	ok(t, tl.Record(path, false))
	defer tl.Close()
	ok(t, tl.Seek(t.Context(), 3, nil))
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		reader := get(timeline.Open(path, models, timeline.Options{}))(t)
		if ok(t, reader.Close()); reader.Branch().End == 3 {
			return
		}
	}
	t.Error("the steps never reached the file")
}

func TestRecordReplacesNothingByMistake(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.retick")
	data := bytesOf(t, ranTo(t, 9, timeline.Options{}))
	ok(t, os.WriteFile(path, data, 0o666))
	tl := get(timeline.Open(path, models, timeline.Options{}))(t)
	equal(t, errors.Is(tl.Record(path, false), fs.ErrExist), true)
	fails(t, tl.Record(path, true), "cannot overwrite the file that it is read from")
	ok(t, tl.Seek(t.Context(), 600, nil))
	ok(t, tl.Close())
	ok(t, get(timeline.OpenAppend(path, models, timeline.Options{}))(t).Close())
	equal(t, string(get(os.ReadFile(path))(t)), string(data))
}
