// Package libs has the libraries that Redis adds to Lua: cjson, cmsgpack, bit
// and struct.
package libs

import "github.com/footfall/footfall/redistest/internal/lua/lang"

// Open adds the libraries to the globals of s.
func Open(s *lang.State) {
	s.Globals().RawSetString("cjson", newJSON(s, s.L.NewUserData()))
	openMessagePack(s)
	openBit(s)
	s.Library("struct", lang.Functions{"pack": packStruct, "unpack": unpackStruct, "size": structSize})
}
