// Gendoc writes the manual of settings to the file that it is given.
package main

import (
	"log"
	"os"

	"github.com/ferro/ferro/core/conf"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gendoc FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(conf.Manual()), 0o644); err != nil {
		log.Fatal(err)
	}
}
