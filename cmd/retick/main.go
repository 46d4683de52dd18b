// Retick runs, records, replays and serves the built-in models. See "retick --help".
package main

import (
	"github.com/retick/retick/app"
	"github.com/retick/retick/internal/builtin"
)

func main() { app.Main(builtin.Models()...) }
