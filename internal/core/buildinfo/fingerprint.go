package buildinfo

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

// Fingerprint returns a hash of the running program, which any edit of a model changes. So does many
// a rebuild that changes no result. It is empty where the program cannot read itself: as a library,
// in WebAssembly, or once its file was replaced.
func Fingerprint() string { return fingerprint() }

// IsThisProgram reports whether a stored fingerprint is surely that of the running program.
func IsThisProgram(stored string) bool { return stored != "" && stored == Fingerprint() }

// The file is noted at the start, since it may be rebuilt while the program runs.
var programPath, programAtStart = statProgram()

func statProgram() (string, os.FileInfo) {
	path, _ := os.Executable()
	info, _ := os.Stat(path)
	return path, info
}

var fingerprint = sync.OnceValue(func() string {
	build, ok := debug.ReadBuildInfo()
	if !ok || !slices.ContainsFunc(build.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-buildmode" && (s.Value == "exe" || s.Value == "pie")
	}) {
		return ""
	}
	return hashFile(programPath, programAtStart)
})

// hashFile returns nothing unless the file is still the one that was seen.
func hashFile(path string, seen os.FileInfo) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	hash := xxh3.New()
	if _, err := io.Copy(hash, f); err != nil {
		return ""
	}
	if now, err := f.Stat(); err != nil || !os.SameFile(seen, now) || !now.ModTime().Equal(seen.ModTime()) {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes())
}
