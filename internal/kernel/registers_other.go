//go:build !(amd64 || arm64) || purego

package kernel

func raiseRegisters(r *Registers, p *Packed) { raiseRegistersPortable(r, p) }

func histogram(r *Registers) Histogram { return histogramPortable(r) }
