# Every build compiles these, so that they keep up with the code.
fibra_program(planted-fault SOURCES planted_fault.cpp LIBRARIES fibra::base)
add_library(known_leaks OBJECT known_leaks.cpp)
add_library(qt_handovers OBJECT qt_handovers.cpp)
target_link_libraries(qt_handovers PRIVATE Qt6::Core)
fibra_warnings(qt_handovers)

function(planted_fault name report)
  add_test(NAME planted_${name} COMMAND planted-fault ${name})
  set_tests_properties(planted_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${report}")
endfunction()

if(FIBRA_SANITIZER STREQUAL address)
  add_dependencies(fibra_base known_leaks)
  target_link_libraries(fibra_base INTERFACE $<BUILD_INTERFACE:$<TARGET_OBJECTS:known_leaks>>)
  planted_fault(leak "detected memory leaks")
  planted_fault(bounds heap-buffer-overflow)
  planted_fault(overflow "signed integer overflow")
elseif(FIBRA_SANITIZER STREQUAL thread)
  planted_fault(race "data race")
  foreach(layer base table)
    target_include_directories(fibra_${layer} BEFORE PRIVATE .)
  endforeach()
  if(FIBRA_GUI)
    add_dependencies(fibra_gui qt_handovers)
    target_link_libraries(fibra_gui PUBLIC $<TARGET_OBJECTS:qt_handovers>)
    target_link_options(fibra_gui INTERFACE
      -Wl,--wrap=_ZN11QThreadPool5startEP9QRunnablei
      -Wl,--wrap=_ZN11QThreadPool11waitForDoneE14QDeadlineTimer
      -Wl,--wrap=_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeExPKPKvPKPKcPKPKNS2_18QMetaTypeInterfaceE)
  endif()
endif()
