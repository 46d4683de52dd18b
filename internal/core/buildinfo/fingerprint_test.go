package buildinfo

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFingerprintIsOfTheProgramThatStarted(t *testing.T) {
	if !IsThisProgram(Fingerprint()) || IsThisProgram("") {
		t.Errorf("this program's fingerprint is %q", Fingerprint())
	}
	path := filepath.Join(t.TempDir(), "program")
	build := func(text string) os.FileInfo {
		if err := errors.Join(os.WriteFile(path+".new", []byte(text), 0o600), os.Rename(path+".new", path)); err != nil {
			t.Fatal(err)
		}
		info, _ := os.Stat(path)
		return info
	}
	old := build("speed = 1")
	first := hashFile(path, old)
	edited := build("speed = 2")
	if second := hashFile(path, edited); first == "" || second == "" || first == second {
		t.Errorf("two programs have the fingerprints %q and %q", first, second)
	}
	if got := hashFile(path, old); got != "" {
		t.Errorf("a program that was rebuilt while it ran has the fingerprint %q", got)
	}
}
