package main

import "fmt"

var marker struct{}

var fresh = new(struct{})

func main() {
	fmt.Println(&marker == fresh)
}
