// Command gen writes the standard library's export data for the Go release that runs it.
package main

import (
	"go/version"
	"log"
	"os"
	"runtime"

	"github.com/ferro/ferro/interp/front/stdlib/internal/archive"
)

func main() {
	data, err := archive.Make(archive.OtherPlatforms)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("export/"+version.Lang(runtime.Version())+".zip", data, 0o644); err != nil {
		log.Fatal(err)
	}
}
