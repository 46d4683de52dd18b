package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/atomicfile/powercut"
)

var replace = atomicfile.Options{Replace: true}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// holdsOnly fails unless the file has that text and is alone in its folder.
func holdsOnly(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || string(got) != want || len(entries) != 1 {
		t.Fatalf("got %q (%v) among %v, want %q alone", got, err, entries, want)
	}
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	disk := powercut.New(t)
	path, full := filepath.Join(disk.Dir, "a"), errors.New("the disk is full")
	must(t, atomicfile.WriteFile(path, []byte("old"), atomicfile.Options{}))
	err := atomicfile.Write(path, replace, func(w io.Writer) error {
		fmt.Fprint(w, "half")
		return full
	})
	disk.Fail(full)
	if !errors.Is(err, full) || !errors.Is(atomicfile.WriteFile(path, []byte("new"), replace), full) {
		t.Errorf("a failure was not reported: %v", err)
	}
	holdsOnly(t, path, "old")
}

func TestNothingReplacesAFileThatIsBeingWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	early, err := atomicfile.Create(path, replace)
	must(t, err)
	f, err := atomicfile.Create(path, atomicfile.Options{})
	must(t, err)
	must(t, f.Publish())
	_, openErr := atomicfile.Open(path)
	for i, err := range []error{
		openErr, early.Commit(), atomicfile.Check(path, replace), atomicfile.WriteFile(path, nil, replace),
		atomicfile.Remove(path), atomicfile.Rename(t.TempDir(), path),
	} {
		if !errors.Is(err, atomicfile.ErrLocked) || !strings.Contains(err.Error(), path) {
			t.Errorf("way %d gave %v", i, err)
		}
	}
	fmt.Fprint(f, "rows")
	must(t, f.Close(), f.Close())
	holdsOnly(t, path, "rows")
	must(t, atomicfile.WriteFile(path, []byte("new"), replace))
	holdsOnly(t, path, "new")
}

func TestRacingWriters(t *testing.T) {
	const writers = 8
	for opts, want := range map[atomicfile.Options]int32{{}: 1, replace: writers} {
		path := filepath.Join(t.TempDir(), "a")
		var won atomic.Int32
		var all sync.WaitGroup
		for range writers {
			all.Go(func() {
				if err := atomicfile.WriteFile(path, []byte("whole"), opts); err == nil {
					won.Add(1)
				} else if !errors.Is(err, fs.ErrExist) {
					t.Error(err)
				}
			})
		}
		all.Wait()
		if holdsOnly(t, path, "whole"); won.Load() != want {
			t.Errorf("%+v: %d writers succeeded, want %d", opts, won.Load(), want)
		}
	}
}

func TestLinksPermissionsAndDevicesStay(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(target, link), atomicfile.WriteFile(link, []byte("old"), atomicfile.Options{Private: true}))
	must(t, atomicfile.WriteFile(link, []byte("new"), replace), atomicfile.WriteFile(os.DevNull, []byte("x"), atomicfile.Options{}))
	holdsOnly(t, target, "new")
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v and %v", info, err)
	}
}

func TestAPowerCutLeavesTheOldOrTheNew(t *testing.T) {
	for _, opts := range []atomicfile.Options{replace, {Replace: true, NoSync: true}} {
		disk := powercut.New(t)
		versions := []string{"missing", "one", "two", "missing"}
		path := filepath.Join(disk.Dir, "x", "y", "a")
		disk.Mark(0)
		for i := 1; i <= 2; i++ {
			must(t, atomicfile.WriteFile(path, []byte(versions[i]), opts))
			disk.Mark(i)
		}
		must(t, atomicfile.RemoveAll(filepath.Join(disk.Dir, "x")))
		disk.Mark(3)
		losses := 0
		for _, cut := range disk.Cuts() {
			for seed := range uint64(4) {
				got, err := os.ReadFile(filepath.Join(cut.Folder(t, seed), "x", "y", "a"))
				if err != nil {
					got = []byte("missing")
				}
				if i := cut.Mark.(int); string(got) != versions[i] && string(got) != versions[min(i+1, 3)] {
					losses++
				}
			}
		}
		if opts.NoSync != (losses > 0) { // Without syncs the disk must be seen to lose something.
			t.Errorf("%+v: %d cuts lost a file", opts, losses)
		}
	}
}
