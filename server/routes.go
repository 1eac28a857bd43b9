package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/mux"
)

type route struct {
	method, path string
	handler      http.Handler
}

func (s *Server) hookRoutes() []route {
	return []route{
		{http.MethodPost, "/sync", s.hook("sync", s.sync)},
		{http.MethodPost, "/customize", s.hook("customize", s.customize)},
	}
}

func (s *Server) adminRoutes() []route {
	return []route{
		{http.MethodGet, "/healthz", plain(http.StatusOK, "ok")},
		{http.MethodGet, "/readyz", http.HandlerFunc(s.ready)},
		{http.MethodGet, "/metrics", s.metrics.handler()},
	}
}

// Handler returns all the routes.
func (s *Server) Handler() http.Handler {
	return router(slices.Concat(s.hookRoutes(), s.adminRoutes()))
}

func router(routes []route) http.Handler {
	routed := mux.NewRouter()
	names := make([]string, len(routes))
	for i, route := range routes {
		methods := []string{route.method}
		if route.method == http.MethodGet {
			methods = append(methods, http.MethodHead)
		}
		routed.Handle(route.path, route.handler).Methods(methods...)
		names[i] = route.method + " " + route.path
	}
	served := fmt.Sprintf("Boathook serves %s and %s.", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
	routed.NotFoundHandler = plain(http.StatusNotFound, served)
	routed.MethodNotAllowedHandler = plain(http.StatusMethodNotAllowed, served)
	return routed
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if s.draining.Load() {
		plain(http.StatusServiceUnavailable, "draining")(w, r)
		return
	}
	plain(http.StatusOK, "ok")(w, r)
}

func plain(code int, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.WriteHeader(code)
		_, _ = fmt.Fprintln(w, text) // A client that has left cannot be told.
	}
}
