<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="64" tileheight="56" tilecount="4" columns="4">
 <tileoffset x="0" y="24"/>
 <grid orientation="isometric" width="64" height="32"/>
 <image source="tiles.png" width="256" height="56"/>
 <tile id="3">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
</tileset>
