package ui

import (
	"net/http"
	"strconv"
)

const rowsPerPage = 50

// pager is the part of a long table that a request asks for.
type pager struct {
	First, Last, Total int    // First counts from 1
	Previous, Next     string // links; empty at the ends
}

func newPager(r *http.Request, total int) pager {
	lastPage := max((total+rowsPerPage-1)/rowsPerPage, 1)
	number, _ := strconv.Atoi(r.FormValue("page"))
	number = min(max(number, 1), lastPage)
	p := pager{First: (number-1)*rowsPerPage + 1, Last: min(number*rowsPerPage, total), Total: total}
	if number > 1 {
		p.Previous = linkWith(r, "page", strconv.Itoa(number-1))
	}
	if number < lastPage {
		p.Next = linkWith(r, "page", strconv.Itoa(number+1))
	}
	return p
}

func pageOf[T any](p pager, rows []T) []T { return rows[p.First-1 : p.Last] }

// linkWith returns the request's own address with one parameter changed. Changing any parameter but "page" also goes
// back to the first page.
func linkWith(r *http.Request, name, value string) string {
	query := r.URL.Query()
	query.Del("page")
	query.Set(name, value)
	return r.URL.EscapedPath() + "?" + query.Encode()
}
