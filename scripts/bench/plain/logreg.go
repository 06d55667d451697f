package main

import (
	"fmt"
	"math"
)

func logreg(int) string {
	const count = 2_000_000
	type point struct {
		x []float64
		y float64
	}
	shares := make([][]point, workers)
	inParallel(workers, func(worker int) {
		from, to := count*worker/workers, count*(worker+1)/workers
		shares[worker] = make([]point, 0, to-from)
		for i := from; i < to; i++ {
			p := point{make([]float64, 10), -1}
			for j := range p.x {
				p.x[j] = float64((i+1)*(j*7919+104729)%2003)/1001 - 1
			}
			if p.x[0]+p.x[3] > p.x[7] {
				p.y = 1
			}
			shares[worker] = append(shares[worker], p)
		}
	})
	w := make([]float64, 10)
	for range 20 {
		gradients := make([][]float64, workers)
		inParallel(workers, func(worker int) {
			g := make([]float64, 10)
			for _, p := range shares[worker] {
				dot := 0.0
				for j, x := range p.x {
					dot += w[j] * x
				}
				scale := (1/(1+math.Exp(-p.y*dot)) - 1) * p.y
				for j, x := range p.x {
					g[j] += scale * x
				}
			}
			gradients[worker] = g
		})
		for _, g := range gradients {
			for j := range w {
				w[j] -= g[j] / count
			}
		}
	}
	return fmt.Sprintf("%.4f", w[0])
}
