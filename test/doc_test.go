// Package test holds the tests that cross packages.
package test

import (
	"slices"

	"boathook/sync/kinds"
)

func applications() []string {
	var names []string
	for _, kind := range kinds.All() {
		names = append(names, kind.Application)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
