// Command gen writes the standard library's export data to the file that its argument names.
package main

import (
	"log"
	"os"

	"github.com/ferro/ferro/interp/front/stdlib/internal/archive"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen FILE")
	}
	data, err := archive.Make()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], data, 0o644); err != nil {
		log.Fatal(err)
	}
}
