// Package ui is the web pages of a standalone master and of a worker, with their metrics and Spark's /json.
//
// Each request renders a fresh copy of the process's state, so the pages hold no state of their own. Package web
// decides who may see them. A request names an executor's log by ids and never by a path, so no other file can be
// read.
package ui
