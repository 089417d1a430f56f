// Package soak is the fault harness. It runs server processes under concurrent clients, injects
// faults, and then checks what docs/operations.md promises. Its tests need the build tag soak.
//
// The seed fixes the order of the faults and each client's choices, but not how they interleave.
// A run that fails keeps its logs, databases and files.
package soak
