package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestLoopbackOnlyRunsNothingThatItCannotIsolate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it is a shell script")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "unshare"), []byte("#!/bin/sh\necho not permitted; exit 1\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	witness := filepath.Join(dir, "ran")
	cmd := exec.Command(root+"/scripts/loopback-only", "touch", witness)
	cmd.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err == nil || !strings.Contains(string(out), "cannot be isolated: not permitted") {
		t.Errorf("got %v: %s", err, out)
	}
	if _, err := os.Stat(witness); err == nil {
		t.Error("the command ran")
	}
}
