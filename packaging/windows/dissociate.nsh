; Undoes associate.nsh. If another program has taken .fibra since, it keeps it.
DeleteRegKey SHCTX "Software\Classes\Fibra.Project"
DeleteRegValue SHCTX "Software\Classes\.fibra\OpenWithProgids" "Fibra.Project"
DeleteRegKey /ifempty SHCTX "Software\Classes\.fibra\OpenWithProgids"
ReadRegStr $0 SHCTX "Software\Classes\.fibra" ""
StrCmp $0 "Fibra.Project" 0 +3
  DeleteRegValue SHCTX "Software\Classes\.fibra" ""
  DeleteRegKey /ifempty SHCTX "Software\Classes\.fibra"
System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
