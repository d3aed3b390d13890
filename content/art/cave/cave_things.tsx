<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="cave_things" tilewidth="128" tileheight="144" tilecount="12" columns="12">
 <grid orientation="isometric" width="64" height="32"/>
 <image source="cave_things.png" width="1536" height="144"/>
 <tileoffset x="-32" y="16"/>
 <tile id="0" type="cave_wall_0">
  <properties>
   <property name="footprint" type="float" value="1"/>
   <property name="height" type="float" value="1.8"/>
   <property name="material" value="wall"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="1" type="cave_wall_1">
  <properties>
   <property name="footprint" type="float" value="1"/>
   <property name="height" type="float" value="1.8"/>
   <property name="material" value="wall"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="2" type="cave_wall_2">
  <properties>
   <property name="footprint" type="float" value="1"/>
   <property name="height" type="float" value="1.8"/>
   <property name="material" value="wall"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="3" type="cave_wall_3">
  <properties>
   <property name="footprint" type="float" value="1"/>
   <property name="height" type="float" value="1.8"/>
   <property name="material" value="wall"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="4" type="low_cave_wall_0">
  <properties>
   <property name="footprint" type="float" value="1"/>
   <property name="height" type="float" value="0.6"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="5" type="low_cave_wall_1">
  <properties>
   <property name="footprint" type="float" value="1"/>
   <property name="height" type="float" value="0.6"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="6" type="stalagmite_0">
  <properties>
   <property name="footprint" type="float" value="0.5"/>
   <property name="height" type="float" value="1.2"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="7" type="stalagmite_1">
  <properties>
   <property name="footprint" type="float" value="0.5"/>
   <property name="height" type="float" value="1.2"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="8" type="blue_crystals">
  <properties>
   <property name="footprint" type="float" value="0.5"/>
   <property name="height" type="float" value="1.1"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="9" type="violet_crystals">
  <properties>
   <property name="footprint" type="float" value="0.5"/>
   <property name="height" type="float" value="1.1"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="10" type="mushrooms">
  <properties>
   <property name="footprint" type="float" value="0.4"/>
   <property name="height" type="float" value="0.4"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="false"/>
  </properties>
 </tile>
 <tile id="11" type="cave_exit">
  <properties>
   <property name="footprint" type="float" value="1"/>
   <property name="height" type="float" value="2.2"/>
   <property name="material" value="prop"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
</tileset>
