package main

import "fmt"

type Celsius float64

func (c Celsius) String() string { return fmt.Sprintf("%.1f°C", float64(c)) }

var reading fmt.Stringer = (*Celsius)(nil)

func main() {
	defer func() { fmt.Println(recover()) }()
	fmt.Println(reading.String())
}
