//go:build cluster

package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// recorder passes Metacontroller's calls on to the hook unchanged, and keeps each parent's latest sync.
type recorder struct {
	server *http.Server
	latest sync.Map // From types.UID to exchange.
}

type exchange struct {
	parent          metav1.PartialObjectMetadata
	code            int
	request, answer []byte
}

func (r *recorder) start() error {
	r.stop()
	listener, err := net.Listen("tcp", NodeAddress+":8080")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: r}
	r.server = server
	go func() { _ = server.Serve(listener) }() // It returns when stop closes it.
	return nil
}

func (r *recorder) stop() {
	if r.server != nil {
		_ = r.server.Close()
	}
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, call *http.Request) {
	if err := r.forward(w, call); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

func (r *recorder) forward(w http.ResponseWriter, call *http.Request) error {
	request, err := io.ReadAll(call.Body)
	if err != nil {
		return err
	}
	forwarded, err := http.NewRequestWithContext(call.Context(), call.Method, "http://"+hookAddress+call.RequestURI, bytes.NewReader(request))
	if err != nil {
		return err
	}
	forwarded.Header = call.Header
	response, err := http.DefaultClient.Do(forwarded)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var envelope struct {
		Parent metav1.PartialObjectMetadata `json:"parent"`
	}
	if call.URL.Path == "/sync" && json.Unmarshal(request, &envelope) == nil {
		r.latest.Store(envelope.Parent.UID, exchange{envelope.Parent, response.StatusCode, request, answer})
	}
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, err = w.Write(answer)
	return err
}

func (r *recorder) latestOf(parent types.UID) exchange {
	stored, _ := r.latest.Load(parent)
	latest, _ := stored.(exchange)
	return latest
}
