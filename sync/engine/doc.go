// Package engine makes every decision that the kinds share.
//
// An application states its goal (its children, and the order in which
// disruptive changes may land) and its own status fields. The engine compares
// that with what is observed, decides what is sent now, and derives Ready. It
// is a pure function: the time and randomness are arguments.
//
// docs/architecture.md has the promises that it keeps, and the reasoning.
package engine
