<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="cave_floor" tilewidth="64" tileheight="32" tilecount="64" columns="8">
 <grid orientation="isometric" width="64" height="32"/>
 <image source="cave_floor.png" width="512" height="256"/>
</tileset>
