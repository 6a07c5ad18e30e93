; A double click on a .fibra file opens it in the window.
WriteRegStr SHCTX "Software\Classes\Fibra.Project" "" "Fibra project"
WriteRegStr SHCTX "Software\Classes\Fibra.Project\DefaultIcon" "" '"$INSTDIR\bin\fibra.exe",0'
WriteRegStr SHCTX "Software\Classes\Fibra.Project\shell\open\command" "" '"$INSTDIR\bin\fibra.exe" "%1"'
WriteRegStr SHCTX "Software\Classes\.fibra" "" "Fibra.Project"
WriteRegStr SHCTX "Software\Classes\.fibra\OpenWithProgids" "Fibra.Project" ""
; SHCNE_ASSOCCHANGED, so that Explorer notices.
System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
