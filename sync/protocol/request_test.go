package protocol

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	parent  = `{"apiVersion":"example.com/v1","kind":"Thing","metadata":{"name":"a","namespace":"n","generation":2},"spec" : {"size":1}}`
	service = `{"apiVersion":"v1","kind":"Service","metadata":{"name":"a","namespace":"n","annotations":{"x":"y"}},"spec":{},"status":{"a":1}}`
)

func TestBothHookVersionsDecodeAlike(t *testing.T) {
	decode := func(key string) *Request {
		request, err := DecodeRequest([]byte(`{"controller":{},"parent": ` + parent + `,"children":{"Secret.v1":{},"Service.v1":{"` + key + `":` + service + `}},"related":null}`))
		if err != nil {
			t.Fatal(err)
		}
		return request
	}
	v1, v2 := decode("a"), decode("n/a")
	if diff := cmp.Diff(v1, v2, cmp.AllowUnexported(Object{})); diff != "" {
		t.Error(diff)
	}
	got := []string{string(v1.Parent.Raw), string(v1.Parent.Spec), string(v1.Children[0].Raw), string(v1.Children[0].Status), v1.Children[0].Annotations["x"]}
	if diff := cmp.Diff([]string{parent, `{"size":1}`, service, `{"a":1}`, "y"}, got); diff != "" {
		t.Error(diff)
	}
}

var notRequests = map[string]struct{ body, says string }{
	"empty":                {"", "not valid JSON"},
	"not JSON":             {"password=hunter2", "not valid JSON"},
	"a list":               {"[]", "not a JSON object"},
	"null":                 {"null", "needs a parent"},
	"trailing text":        {`{"parent":` + parent + `} hunter2`, "not valid JSON"},
	"a nameless parent":    {`{"parent":{"apiVersion":"v1","kind":"Thing"}}`, "needs a parent"},
	"children as a list":   {`{"parent":` + parent + `,"children":["hunter2"]}`, `"/children" has the wrong type`},
	"a null child":         {`{"parent":` + parent + `,"children":{"Service.v1":{"a":null}}}`, "lacks apiVersion"},
	"a mistyped timestamp": {`{"parent":{"metadata":{"creationTimestamp":"hunter2"}}}`, "wrong type"},
	"absurd nesting":       {`{"parent":{"spec":` + strings.Repeat("[", 20_000), "nested more than"},
}

func TestWhatIsNotARequestIsRefusedWithoutBeingQuoted(t *testing.T) {
	for name, test := range notRequests {
		_, err := DecodeRequest([]byte(test.body))
		if !errors.Is(err, ErrNotARequest) || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want it to say %q", name, err, test.says)
		}
	}
}

func FuzzDecodeRequest(f *testing.F) {
	f.Add([]byte(`{"parent":` + parent + `,"children":{"Service.v1":{"a":` + service + `}}}`))
	for _, test := range notRequests {
		f.Add([]byte(test.body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		request, err := DecodeRequest(body)
		if err != nil {
			return
		}
		for _, object := range append(request.Children, request.Parent) {
			if object.Raw.Kind() != '{' {
				t.Errorf("the raw form of %s is %q", object, object.Raw)
			}
			if kept, err := Keep(object); err == nil {
				if _, err := kept.JSON(); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
