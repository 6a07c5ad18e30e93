<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fibra-project">
    <comment>Fibra project</comment>
    <sub-class-of type="application/x-hdf"/>
    <icon name="org.fibra.Fibra"/>
    <glob pattern="*.fibra"/>
  </mime-type>
</mime-info>
