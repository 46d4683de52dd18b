package buildinfo

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// Fingerprint returns the running program's main package and a hash of its file, which any edit of a
// model changes. So does many a rebuild that changes no result. It is empty where the program cannot
// read itself: in WebAssembly, as a library before [LoadedFrom], or once its file was replaced.
func Fingerprint() string { return fingerprint() }

// IsThisProgram reports whether a stored fingerprint is surely that of the running program.
func IsThisProgram(stored string) bool { return stored != "" && stored == Fingerprint() }

// IsOtherBuild reports whether a stored fingerprint is surely that of another build of the running program.
func IsOtherBuild(stored string) bool {
	main, _, known := strings.Cut(Fingerprint(), "@")
	return known && strings.HasPrefix(stored, main+"@") && stored != Fingerprint()
}

// LoadedFrom tells a library its own file. Call it as soon as the library is loaded, before anything else.
func LoadedFrom(path string) {
	programPath, isLibrary = path, true
	programAtStart, _ = os.Stat(path)
}

var isLibrary bool

// The file is noted at the start, since it may be rebuilt while the program runs.
var programPath, programAtStart = statProgram()

func statProgram() (string, os.FileInfo) {
	path, _ := os.Executable()
	info, _ := os.Stat(path)
	return path, info
}

var fingerprint = sync.OnceValue(func() string {
	build, ok := debug.ReadBuildInfo()
	if !ok || !isLibrary && !slices.ContainsFunc(build.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-buildmode" && (s.Value == "exe" || s.Value == "pie")
	}) {
		return ""
	}
	if hash := hashFile(programPath, programAtStart); hash != "" {
		return build.Path + "@" + hash
	}
	return ""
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
