//go:build !js

package app

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

// The scripts' browser fetches the page and its simulation's status into the file "seen".
func init() {
	testPrograms["browser"] = func() {
		var seen []byte
		for _, url := range []string{os.Args[1], strings.Replace(os.Args[1], "?sim=", "v1/simulations/", 1)} {
			response, err := http.Get(url)
			if err != nil {
				seen = fmt.Append(seen, err)
				continue
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			seen = append(seen, body...)
		}
		if os.WriteFile("seen.tmp", seen, 0o600) != nil || os.Rename("seen.tmp", "seen") != nil {
			os.Exit(1)
		}
	}
}
