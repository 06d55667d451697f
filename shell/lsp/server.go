// Package lsp is a language server for scripts.
//
// It presents what package interp finds, and runs none of the user's code. Each version of a document is analyzed once,
// from scratch. Diagnostics are worked out in the background, for the latest version only, so typing never waits.
package lsp

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/interp"
)

type server struct {
	options interp.Options
	edited  chan struct{} // It holds a token while some document is stale.

	mu         sync.Mutex
	documents  map[string]*document // By URI.
	stale      map[string]bool      // The URIs whose diagnostics are out of date.
	isShutDown bool
}

// Serve talks to one editor until that leaves. It reports whether the editor shut the server down first, as it should.
func Serve(settings *conf.Conf, stream io.ReadWriteCloser, log io.Writer) (clean bool) {
	defer memory.Pace(memory.DefaultBudget())() // An edit makes more garbage than the whole heap holds.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	s := &server{
		options: interp.Options{Conf: settings, Stderr: log}, edited: make(chan struct{}, 1),
		documents: map[string]*document{}, stale: map[string]bool{},
	}
	messages := jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{})
	conn := jsonrpc2.NewConn(ctx, messages, jsonrpc2.HandlerWithError(s.handle).SuppressErrClosed())
	for {
		select {
		case <-s.edited:
			s.publishDiagnostics(ctx, conn)
		case <-conn.DisconnectNotify():
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.isShutDown
		}
	}
}

func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var p params
	if request.Params != nil {
		if err := json.Unmarshal(*request.Params, &p); err != nil && !request.Notif {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
	}
	uri := p.TextDocument.URI
	switch request.Method {
	case "initialize":
		return initializeResult{offered, serverInfo{"ferro", interp.Version()}}, nil
	case "shutdown":
		s.mu.Lock()
		defer s.mu.Unlock()
		s.isShutDown = true
	case "exit":
		return nil, conn.Close()
	case "textDocument/didOpen":
		s.update(uri, s.newDocument(ctx, uri, p.TextDocument.Text))
	case "textDocument/didChange":
		for _, change := range p.ContentChanges {
			s.update(uri, s.newDocument(ctx, uri, change.Text))
		}
	case "textDocument/didClose":
		s.update(uri, nil)
	case "textDocument/didSave":
		s.refreshAll(ctx)
	default:
		if !request.Notif {
			return s.answer(request.Method, p)
		}
	}
	return nil, nil
}

var offered = capabilities{
	Sync:       syncOptions{OpenClose: true, Change: syncWholeText, Save: true},
	Completion: triggers{[]string{"."}}, SignatureHelp: triggers{[]string{"(", ","}},
	Hover: true, Definition: true, Formatting: true,
}

func (s *server) answer(method string, p params) (any, error) {
	s.mu.Lock()
	d := s.documents[p.TextDocument.URI]
	s.mu.Unlock()
	switch {
	case d == nil && p.TextDocument.URI != "":
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: p.TextDocument.URI + " is not open"}
	case d == nil:
	case method == "textDocument/completion":
		return s.complete(d, p.Position), nil
	case method == "textDocument/signatureHelp":
		return s.signatureHelp(d, p.Position), nil
	case method == "textDocument/hover":
		return d.hover(p.Position), nil
	case method == "textDocument/definition":
		return d.definition(p.Position), nil
	case method == "textDocument/formatting":
		return d.format(), nil
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "ferro does not offer " + method}
}

// update replaces a document, or forgets it if d is nil.
func (s *server) update(uri string, d *document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.documents[uri], s.stale[uri] = d, true
	if d == nil {
		delete(s.documents, uri)
	}
	select {
	case s.edited <- struct{}{}:
	default:
	}
}

// refreshAll analyzes every document again, since any of them may import the file that has been saved.
func (s *server) refreshAll(ctx context.Context) {
	s.mu.Lock()
	documents := slices.Collect(maps.Values(s.documents))
	s.mu.Unlock()
	for _, d := range documents {
		s.update(d.uri, s.newDocument(ctx, d.uri, d.text.String()))
	}
}

func (s *server) publishDiagnostics(ctx context.Context, conn *jsonrpc2.Conn) {
	s.mu.Lock()
	stale := map[string]*document{}
	for uri := range s.stale {
		stale[uri] = s.documents[uri]
	}
	clear(s.stale)
	s.mu.Unlock()
	for uri, d := range stale {
		published := publishedDiagnostics{URI: uri, Diagnostics: []diagnostic{}}
		if d != nil {
			published.Diagnostics = d.diagnostics()
		}
		_ = conn.Notify(ctx, "textDocument/publishDiagnostics", published) // It fails only once the editor has gone.
	}
}
